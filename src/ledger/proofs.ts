import { type Hash, nodeHash } from "./merkle.js";

/** One hash of a proof: the root of the leaves in `[start, end)`, and the side that it joins from. */
export interface ProofStep {
  start: number;
  end: number;
  side: "left" | "right";
}

const isHash = (text: unknown): boolean => typeof text === "string" && /^[0-9a-f]{64}$/.test(text);

/** A claim may come straight from someone else's JSON. */
const fits = (proof: readonly Hash[], path: readonly ProofStep[]): boolean =>
  Array.isArray(proof) && proof.length === path.length && proof.every(isHash);

/** Walks from the root towards a leaf until `arrived`, and lists the siblings passed, lowest first. */
function descend(index: number, size: number, arrived: (start: number, end: number) => boolean): [ProofStep[], number] {
  const steps: ProofStep[] = [];
  let [start, end] = [0, size];
  while (!arrived(start, end)) {
    let half = 1;
    while (half * 2 < end - start) half *= 2;
    const middle = start + half;
    steps.unshift(index < middle ? { start: middle, end, side: "right" } : { start, end: middle, side: "left" });
    if (index < middle) end = middle;
    else start = middle;
  }
  return [steps, start];
}

export const inclusionPath = (index: number, size: number): ProofStep[] =>
  descend(index, size, (start, end) => end - start === 1)[0];

export function consistencyPath(oldSize: number, size: number): ProofStep[] {
  const [steps, start] = descend(oldSize - 1, size, (_, end) => end === oldSize);
  // When the old tree is itself a subtree of the new one, the verifier already holds its root.
  return start === 0 ? steps : [{ start, end: oldSize, side: "left" }, ...steps];
}

function climb(from: Hash, path: readonly ProofStep[], proof: readonly Hash[], sides: "both" | "left"): Hash {
  return path.reduce((root, { side }, i) => {
    if (side === "left") return nodeHash(proof[i] as Hash, root);
    return sides === "both" ? nodeHash(root, proof[i] as Hash) : root;
  }, from);
}

export interface InclusionClaim {
  index: number;
  size: number;
  leafHash: Hash;
  proof: readonly Hash[];
  root: Hash;
}

/** Whether the leaf is at `index` of the tree with this size and root (RFC 6962). Hashes are in hex. */
export function verifyInclusion({ index, size, leafHash, proof, root }: InclusionClaim): boolean {
  if (!Number.isSafeInteger(size) || !Number.isInteger(index) || index < 0 || index >= size) return false;
  const path = inclusionPath(index, size);
  return fits(proof, path) && isHash(leafHash) && climb(leafHash, path, proof, "both") === root;
}

export interface ConsistencyClaim {
  oldSize: number;
  oldRoot: Hash;
  size: number;
  root: Hash;
  proof: readonly Hash[];
}

/** Whether the newer tree only appends to the older one (RFC 6962). Hashes are in hex. */
export function verifyConsistency({ oldSize, oldRoot, size, root, proof }: ConsistencyClaim): boolean {
  if (!Number.isSafeInteger(size) || !Number.isInteger(oldSize) || oldSize < 1 || oldSize > size) return false;
  if (oldSize === size) return fits(proof, []) && oldRoot === root;
  const path = consistencyPath(oldSize, size);
  if (!fits(proof, path) || !isHash(oldRoot)) return false;
  const seeded = path[0]?.end === oldSize ? 1 : 0;
  const seed = seeded ? (proof[0] as Hash) : oldRoot;
  const [steps, hashes] = [path.slice(seeded), proof.slice(seeded)];
  return climb(seed, steps, hashes, "left") === oldRoot && climb(seed, steps, hashes, "both") === root;
}
