import type { Mirror, MirrorSettings } from "../../api/mirrors.js";
import { expectMethods } from "./expect.js";

/** The part of LangGraph's `BaseStore` that is used. */
export interface LangGraphStore {
  put(namespace: string[], key: string, value: Record<string, unknown>): Promise<void>;
  delete(namespace: string[], key: string): Promise<void>;
  search(prefix: string[], options: { query: string; limit: number }): Promise<{ key: string; score?: number }[]>;
}

export function langGraphMirror(
  store: LangGraphStore,
  {
    field = "text",
    ...settings
  }: MirrorSettings & { /** The field that the store's index embeds. */ field?: string } = {},
): Mirror {
  expectMethods(store, ["put", "delete", "search"], "langGraphMirror takes a LangGraph store, such as InMemoryStore.");
  return {
    name: "langgraph",
    ...settings,
    put: ({ id, shelf, text }) => store.put(["custody", shelf], id, { [field]: text }),
    delete: ({ id, shelf }) => store.delete(["custody", shelf], id),
    async search({ query, shelf, limit }) {
      const items = await store.search(["custody", shelf], { query, limit });
      // A store with no index ignores the query, and lists its items with no score.
      return items.filter(({ score }) => typeof score === "number").map(({ key, score }) => ({ id: key, score }));
    },
  };
}
