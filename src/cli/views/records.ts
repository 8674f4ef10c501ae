import type { MemoryRecord, Page } from "../../api/memories.js";
import type { Common } from "../command.js";
import { count, table, when } from "../format.js";
import { pages } from "../options.js";
import { print, printJson } from "../terminal.js";

type PageFlags = Common & { limit?: number };
type PageReader<Item> = (page: { limit: number; after?: string }) => Promise<Page<Item>>;

const SCREENFUL = 50;
const STREAMED_PAGE = 500;

export function recordTable(records: MemoryRecord[]): string[] {
  const anyUser = records.some(({ user }) => user !== null);
  return table(
    ["ID", "STATUS", "TIME", "SCOPE", ...(anyUser ? ["USER"] : []), "SOURCE", "CONTENT"],
    records.map(({ id, status, at, scope, user, source, content }) => [
      id,
      status,
      when(at),
      scope,
      ...(anyUser ? [user] : []),
      source,
      content,
    ]),
  );
}

/** A person gets the first screenful. JSON gets every record, a page at a time, so that memory stays flat. */
export async function showPages<Item>(
  flags: PageFlags,
  read: PageReader<Item>,
  render: (items: Item[]) => string[],
): Promise<Item[]> {
  if (!flags.json) {
    const { items, next } = await read({ limit: flags.limit ?? SCREENFUL });
    const more = `The first ${count(items.length, "record")}. Raise --limit for more, or use --json for all.`;
    await print(render(items).join("\n"), ...(next === null ? [] : ["", more]));
    return items;
  }
  let left = flags.limit ?? Infinity;
  for await (const items of pages((after) => read({ limit: Math.min(left, STREAMED_PAGE), after }))) {
    for (const item of items) await printJson(item);
    left -= items.length;
    if (left <= 0) break;
  }
  return [];
}

export const showRecords = (flags: PageFlags, read: PageReader<MemoryRecord>, none: string): Promise<MemoryRecord[]> =>
  showPages(flags, read, (records) => (records.length > 0 ? recordTable(records) : [none]));
