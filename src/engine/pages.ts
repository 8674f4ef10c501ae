import type { Page } from "../api/memories.js";
import { CustodyError } from "../core/errors.js";

export const DEFAULT_PAGE = 100;

export function cursorOf(after: string | undefined): number | undefined {
  if (after === undefined) return undefined;
  if (/^\d{1,15}$/.test(after)) return Number(after);
  throw new CustodyError("invalid-input", 'after: give the "next" of the previous page, or leave it out.');
}

/** Makes a page of up to `limit + 1` keys: the extra one only shows that there is more. */
export async function pageOf<Item>(
  keys: number[],
  limit: number,
  read: (keys: number[]) => Item[] | Promise<Item[]>,
): Promise<Page<Item>> {
  return { items: await read(keys.slice(0, limit)), next: keys.length > limit ? String(keys[limit - 1]) : null };
}
