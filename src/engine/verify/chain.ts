import { BLOCK_HEIGHT, BLOCK_SIZE, type Block, previousIn } from "../../ledger/blocks.js";
import { Frontier, type Hash, leafHash, type Subtree } from "../../ledger/merkle.js";
import type { Reader } from "../../store/database.js";
import { ledgerEnd } from "../../store/queries/inventory.js";
import { readLeaves, readPlaces, readSubtrees } from "../../store/queries/tree.js";
import type { HeadRow } from "../../store/tables.js";
import { onEachBlock } from "./block-tasks.js";
import { Fault } from "./fault.js";
import { onThreads } from "./threads.js";

/** Entry `index` does not name the hash of the one before it. One of the two has been changed. */
async function blame(reader: Reader, head: HeadRow, index: number): Promise<Fault> {
  const [leaf, next] = (await readLeaves(reader, index, index + 2)) as [string, string?];
  const vouchedFor = leafHash(leaf) === (next === undefined ? head.hash : previousIn(next));
  if (!leaf.includes(`"index":${index},`))
    return new Fault(index, "another entry is in its place: entries were reordered or dropped.");
  return new Fault(
    vouchedFor && index > 0 ? index - 1 : index,
    "it is not the entry that was written: the hash chain breaks there.",
  );
}

/** Checks the hash chain and rebuilds the tree, in flat memory. Returns the root at each of `sizes`. */
export async function checkChain(reader: Reader, head: HeadRow, sizes: readonly number[]): Promise<Map<number, Hash>> {
  const tree = new Frontier();
  const roots = new Map<number, Hash>();
  const built: [Subtree, Hash][] = [];
  const keep = (subtree: Subtree, hash: Hash): void => {
    if (subtree.height >= BLOCK_HEIGHT) built.push([subtree, hash]);
  };
  let previous = "0".repeat(64);
  let treeFault: Fault | undefined;

  async function takeEntries(end: number): Promise<void> {
    for (const leaf of await readPlaces(reader, tree.size, end)) {
      if (leaf === undefined) throw new Fault(tree.size, `it is missing; the store has had ${head.size} entries.`);
      if (previousIn(leaf) !== previous) throw await blame(reader, head, tree.size);
      previous = leafHash(leaf);
      tree.append(previous, keep);
      if (sizes.includes(tree.size)) roots.set(tree.size, tree.root());
    }
  }

  function takeBlock({ root, last }: Block): void {
    keep({ start: tree.size, height: BLOCK_HEIGHT }, root);
    tree.append(root, keep, BLOCK_HEIGHT);
    previous = last;
  }

  const whole = head.size - (head.size % BLOCK_SIZE);
  for await (const block of onThreads(reader, "hash", whole) ?? onEachBlock(reader, "hash", 0, whole)) {
    const end = tree.size + BLOCK_SIZE;
    // A block that is broken, or in which a checkpoint ends, is gone through again entry by entry.
    if (block?.previous === previous && !sizes.some((size) => size > tree.size && size <= end)) takeBlock(block);
    else await takeEntries(end);
    for (const [{ height, start }, hash] of built.splice(0)) {
      if ((await readSubtrees(reader, height, start))[0] === hash) continue;
      // Held back, since an edited entry shows here first and is named exactly by the next block.
      treeFault ??= new Fault(
        start,
        `the stored Merkle subtree of ${2 ** height} entries from here does not match them.`,
      );
    }
  }
  await takeEntries(head.size);
  if ((await ledgerEnd(reader)) > head.size)
    throw new Fault(head.size, "it was added by something other than a writer.");
  if (previous !== head.hash) throw new Fault(head.size - 1, "it is not the entry that was written last.");
  if (treeFault) throw treeFault;
  if (tree.roots.join(",") !== head.frontier)
    throw new Fault(null, "The stored Merkle tree does not match the entries.");
  return roots;
}
