import { Frontier, type Hash, leafHash } from "./merkle.js";

/** Subtrees of this height and above are stored, and a ledger is checked a block of this height at a time. */
export const BLOCK_HEIGHT = 8;
export const BLOCK_SIZE = 2 ** BLOCK_HEIGHT;

const PREVIOUS = '"previous":"';

/** Read without parsing the entry, which would cost more than hashing it. Only top-level fields sort after this one. */
export function previousIn(leaf: string): string {
  const start = leaf.lastIndexOf(PREVIOUS) + PREVIOUS.length;
  return leaf.slice(start, start + 64);
}

export interface Block {
  /** The hash that its first entry follows, and that of its last entry. */
  previous: Hash;
  last: Hash;
  root: Hash;
}

/** `undefined` unless the entries are a whole block and an unbroken chain. */
export function hashBlock(leaves: readonly string[]): Block | undefined {
  if (leaves.length !== BLOCK_SIZE) return undefined;
  const previous = previousIn(leaves[0] as string);
  const tree = new Frontier();
  let last = previous;
  for (const leaf of leaves) {
    if (previousIn(leaf) !== last) return undefined;
    last = leafHash(leaf);
    tree.append(last);
  }
  return { previous, last, root: tree.root() };
}
