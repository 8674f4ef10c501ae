import { LIMITS } from "./limits.js";
import { fold } from "./text/fold.js";

/** The items of a result or a quote: their keyed digests, joined by commas. Null if some element lacks its item. */
export type Items = string | null;

const addressesIn = (folded: string): string[] => folded.split(/[\s<>()',;]+/).filter((word) => /.@./.test(word));

/**
 * The names under which an item is found. A sender chooses the words beside their address, so each address counts by
 * itself. None if the value says nothing, or has been masked.
 */
export function namesOfItem(value: string): string[] {
  if (value.length > LIMITS.nameLength || /\[(?:masked|private)\]/.test(value)) return [];
  const folded = fold(value);
  return folded === "" ? [] : [folded, ...addressesIn(folded)];
}

/** The one name that a selector's `item` stands for. */
export function selectedItem(item: string): string {
  const folded = fold(item);
  const [address, another] = new Set(addressesIn(folded));
  return address !== undefined && another === undefined ? address : folded;
}

export const hasItem = (items: Items, digest: string): boolean => items === null || items.includes(digest);
