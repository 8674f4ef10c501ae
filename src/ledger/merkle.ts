import { hash } from "node:crypto";

/** A SHA-256 value in lower-case hex. */
export type Hash = string;

const EMPTY_ROOT: Hash = hash("sha256", "", "hex");

export const leafHash = (leaf: string): Hash => hash("sha256", `\0${leaf}`, "hex");

const pair = Buffer.alloc(65, 1);

export function nodeHash(left: Hash, right: Hash): Hash {
  pair.write(left + right, 1, "hex");
  return hash("sha256", pair, "hex");
}

/** The root over adjacent complete subtrees, given largest first. */
export const foldRoots = (roots: readonly Hash[]): Hash =>
  roots.length === 0 ? EMPTY_ROOT : roots.reduceRight((right, left) => nodeHash(left, right));

export interface Subtree {
  start: number;
  height: number;
}

/** The complete subtrees that make up the leaves in `[start, end)`, largest first. */
export function subtreesOf(start: number, end: number): Subtree[] {
  const subtrees: Subtree[] = [];
  for (let height = 52, at = start; at < end; height--) {
    if (at + 2 ** height > end) continue;
    subtrees.push({ start: at, height });
    at += 2 ** height;
  }
  return subtrees;
}

/** The right edge of an RFC 6962 tree: all that is needed to append a leaf and to know the root. */
export class Frontier {
  size: number;
  readonly roots: Hash[];

  constructor(size = 0, roots: Hash[] = []) {
    this.size = size;
    this.roots = roots;
  }

  /** Appends a leaf, or the root of a complete subtree of height `from` where the size is a multiple of its own. */
  append(leaf: Hash, onSubtree?: (subtree: Subtree, root: Hash) => void, from = 0): void {
    const end = this.size + (1 << from);
    let root = leaf;
    let height = from;
    for (let filled = this.size / (1 << from); filled % 2 === 1; filled = (filled - 1) / 2) {
      root = nodeHash(this.roots.pop() as Hash, root);
      height++;
      onSubtree?.({ start: end - 2 ** height, height }, root);
    }
    this.roots.push(root);
    this.size = end;
  }

  root(): Hash {
    return foldRoots(this.roots);
  }
}
