import type { Entry } from "../../ledger/entries.js";
import { Frontier, type Hash, leafHash, type Subtree } from "../../ledger/merkle.js";
import type { Reader } from "../../store/database.js";
import { firstMissingEntry, ledgerExtent } from "../../store/inventory.js";
import type { HeadRow } from "../../store/tables.js";
import { STORED_HEIGHT } from "../../store/transaction.js";
import { leafPages, readLeaves, readSubtrees } from "../../store/tree.js";
import { Fault } from "./fault.js";

const PREVIOUS = '"previous":"';

/** Read without parsing the entry, which would cost more than hashing it. Only top-level fields sort after this one. */
function previousIn(leaf: string): string {
  const start = leaf.lastIndexOf(PREVIOUS) + PREVIOUS.length;
  return leaf.slice(start, start + 64);
}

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
export async function checkChain(
  reader: Reader,
  head: HeadRow,
  sizes: ReadonlySet<number>,
): Promise<Map<number, Hash>> {
  const tree = new Frontier();
  const roots = new Map<number, Hash>();
  let built: [Subtree, Hash][] = [];
  const keep = (subtree: Subtree, hash: Hash): void => {
    if (subtree.height >= STORED_HEIGHT) built.push([subtree, hash]);
  };
  const { count, end } = await ledgerExtent(reader);
  const sound = count === end ? end : await firstMissingEntry(reader);
  let previous = "0".repeat(64);
  let treeFault: Fault | undefined;
  for await (const page of leafPages(reader, 0, sound)) {
    for (const leaf of page) {
      if (previousIn(leaf) !== previous) throw await blame(reader, head, tree.size);
      previous = leafHash(leaf);
      tree.append(previous, keep);
      if (sizes.has(tree.size)) roots.set(tree.size, tree.root());
    }
    for (const [{ height, start }, hash] of built) {
      const stored = (await readSubtrees(reader, height, start))[0];
      if (stored !== hash)
        treeFault ??= new Fault(
          start,
          `the stored Merkle subtree of ${2 ** height} entries from here does not match them.`,
        );
    }
    built = [];
  }
  if (sound < Math.max(end, head.size))
    throw new Fault(sound, `it is missing; the store has had ${Math.max(end, head.size)} entries.`);
  if (end > head.size) throw new Fault(head.size, "it was added by something other than a writer.");
  if (previous !== head.hash) throw new Fault(end - 1, "it is not the entry that was written last.");
  if (treeFault) throw treeFault;
  if (tree.roots.join(",") !== head.frontier)
    throw new Fault(null, "The stored Merkle tree does not match the entries.");
  return roots;
}

export function parseEntry(leaf: string, index: number): Entry {
  try {
    const entry = JSON.parse(leaf) as Entry;
    if (entry.index === index) return entry;
  } catch {
    // Falls through to the same fault: either way it is not what a writer wrote.
  }
  throw new Fault(index, "it is not a well-formed entry for this place in the ledger.");
}
