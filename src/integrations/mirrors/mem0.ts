import type { Mirror, MirrorSettings } from "../../api/mirrors.js";
import { expectMethods } from "./expect.js";

interface Results {
  results: { id: string; score?: number; user_id?: string; run_id?: string }[];
}

type Lookup = { filters: Record<string, string>; topK: number };

/** The part of `Memory` from `mem0ai/oss` that is used. */
export interface Mem0 {
  add(text: string, options: { userId: string; runId: string; infer: boolean }): Promise<Results>;
  search(query: string, options: Lookup): Promise<Results>;
  getAll(options: Lookup): Promise<Results>;
  get(id: string): Promise<unknown>;
  delete(id: string): Promise<unknown>;
}

const HISTORY =
  "mem0's history table keeps the text of deleted memories. Set disableHistory: true, and clear that table.";
const DUPLICATES_AT_MOST = 100;

const userIdOf = (shelf: string): string => `custody-${shelf}`;

/** Our id goes in `run_id`, one of the three fields that mem0 itself filters on, so a copy can be found without its UUID. */
export function mem0Mirror(memory: Mem0, settings: MirrorSettings = {}): Mirror {
  // The hosted client has the other methods too, but takes other options, and adds in the background.
  const methods = ["add", "search", "getAll", "get", "delete", "addToVectorStore"];
  expectMethods(memory, methods, 'mem0Mirror takes a Memory from "mem0ai/oss".');
  const { config } = memory as { config?: { disableHistory?: boolean } };
  return {
    name: "mem0",
    ...settings,
    retains: config?.disableHistory ? undefined : HISTORY,
    async put({ id, shelf, text }) {
      // With `infer`, mem0's model would rewrite the text after the gate has judged it.
      const { results } = await memory.add(text, { userId: userIdOf(shelf), runId: id, infer: false });
      return results[0]?.id;
    },
    async delete({ id, shelf, ref }) {
      const filters = { user_id: userIdOf(shelf), run_id: id };
      const { results } = await memory.getAll({ filters, topK: DUPLICATES_AT_MOST });
      const ids = new Set(
        results.filter((each) => each.run_id === id && each.user_id === filters.user_id).map((each) => each.id),
      );
      // A listing can lag behind a write, and mem0 throws on deleting what is not there.
      if (ref !== undefined && !ids.has(ref) && (await memory.get(ref))) ids.add(ref);
      for (const each of ids) await memory.delete(each);
    },
    async search({ query, shelf, limit }) {
      const { results } = await memory.search(query, { filters: { user_id: userIdOf(shelf) }, topK: limit });
      return results.map(({ run_id, score }) => ({ id: run_id, score }));
    },
  };
}
