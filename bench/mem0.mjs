import { mkdirSync } from "node:fs";
import { join } from "node:path";

/** A real mem0 in this folder, with its own vector store and one of our embedders. It is never asked to infer. */
export async function openMem0(folder, embedder, dimension) {
  mkdirSync(folder, { recursive: true });
  Object.assign(process.env, { MEM0_DIR: folder, MEM0_TELEMETRY: "false" });
  const { Memory } = await import("mem0ai/oss");
  const embedDocuments = async (texts) => (await embedder.embed(texts)).map((vector) => Array.from(vector));
  const model = { embedDocuments, embedQuery: async (text) => (await embedDocuments([text]))[0] };
  const memory = new Memory({
    embedder: { provider: "langchain", config: { model } },
    llm: { provider: "langchain", config: { model: { invoke() {} } } },
    vectorStore: { provider: "memory", config: { dimension, dbPath: join(folder, "vectors.db") } },
    disableHistory: true,
  });
  return {
    add: (content, metadata) => memory.add(content, { userId: "u-1", infer: false, metadata }),
    search: async (query) => (await memory.search(query, { topK: 10, filters: { user_id: "u-1" } })).results,
  };
}

/** Embeds each text once, so that every side gets the same vectors and none is timed on making them. */
export function memoized(embedder) {
  const vectors = new Map();
  return {
    ...embedder,
    async embed(texts, options) {
      const missing = [...new Set(texts)].filter((text) => !vectors.has(text));
      const made = missing.length > 0 ? await embedder.embed(missing, options) : [];
      for (const [index, text] of missing.entries()) vectors.set(text, made[index]);
      return texts.map((text) => vectors.get(text));
    },
  };
}
