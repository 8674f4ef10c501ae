import { deflateRawSync, inflateRawSync } from "node:zlib";
import { typeIn } from "../ledger/entries.js";
import { isStatusChange } from "./ledger-index.js";

// An entry is either a row of `ledger`, or in its place in a row of `ledger_pack`. Where it is both, the first counts.

/**
 * Neighbouring entries are much alike, so this many deflate to about a sixth together. A recall inflates one pack for
 * each hit, which a larger pack would slow for little gain.
 */
export const PACK_SIZE = 32;

/** Canonical JSON never holds it. */
const SEPARATOR = "\n";

/** The default level takes half as long again, to save 3%. */
const LEVEL = 3;

export const packOf = (index: number): number => Math.floor(index / PACK_SIZE);

/** One leaf for each place in the pack, or "" for one that is kept elsewhere. */
export const packLeaves = (leaves: readonly string[]): Buffer =>
  deflateRawSync(leaves.join(SEPARATOR), { level: LEVEL });

/** A pack that is damaged holds nothing, so its entries are reported as missing. */
export function unpackLeaves(data: Buffer): string[] {
  try {
    return inflateRawSync(data, { chunkSize: 32_768 }).toString().split(SEPARATOR);
  } catch {
    return [];
  }
}

/** Changes of status stay rows, for their index. So does a damaged entry that would shift the places after it. */
export const isPacked = (leaf: string): boolean =>
  leaf !== "" && !isStatusChange(typeIn(leaf)) && !leaf.includes(SEPARATOR);

/** A change of status in a pack would be hidden from the index, so it counts as missing and `verify` reports it. */
export function leafIn(leaves: readonly string[] | undefined, index: number): string | undefined {
  const leaf = leaves?.[index % PACK_SIZE];
  return leaf && !isStatusChange(typeIn(leaf)) ? leaf : undefined;
}
