import { join } from "node:path";
import { vi } from "vitest";
import { newStore, open, POLICY, tempFolder } from "../../support/stores.js";

export const reason = "checked";
export const scope = "acme/sales";
export const contents = (hits) => hits.map(({ content }) => content);

let conversations = 0;
export const chatIn = (custody, options?) => custody.conversation({ id: `c${++conversations}`, scope, ...options });

/** Stores a quote of the user, or of `tool`, from a conversation of its own. */
export async function keep(custody, text, { tool, key, ...options }: any = {}) {
  const chat = chatIn(custody, options);
  await chat.witness(tool ? { kind: "tool", tool, result: text } : { kind: "user", text });
  return chat.remember({ content: text, key });
}

const TOPICS = [/\b(dog|puppy|hound)\b/i, /\b(ship|ships|delivery|freight)\b/i, /\b(tea|drink|oolong)\b/i];

/** Embeds by topic, so it finds what our own word search cannot. It fails while `down` is set. */
export function fakeEmbedder() {
  const embedder = {
    down: false,
    async embedQuery(text) {
      if (embedder.down) throw Object.assign(new Error("The embedder is unreachable"), { code: "ECONNREFUSED" });
      const topics = TOPICS.map((topic) => Number(topic.test(text)));
      return [...topics, topics.includes(1) ? 0 : 1];
    },
    embedDocuments: (texts) => Promise.all(texts.map(embedder.embedQuery)),
  };
  return embedder;
}

/** A real mem0, on files of its own. */
export async function newMem0(config = {}) {
  const folder = tempFolder();
  vi.stubEnv("MEM0_DIR", folder);
  vi.stubEnv("MEM0_TELEMETRY", "false");
  const { Memory } = await import("mem0ai/oss");
  const embedder = fakeEmbedder();
  const model = { invoke: vi.fn() };
  const memory: any = new Memory({
    embedder: { provider: "langchain", config: { model: embedder } },
    llm: { provider: "langchain", config: { model } },
    vectorStore: { provider: "memory", config: { dimension: 4, dbPath: join(folder, "vectors.db") } },
    historyStore: { provider: "sqlite", config: { historyDbPath: join(folder, "history.db") } },
    disableHistory: true,
    ...config,
  });
  await memory._ensureInitialized();
  const records = async () => (await memory.vectorStore.list({}, 1000))[0];
  const texts = async () => (await records()).map(({ payload }) => payload.data).sort();
  return { memory, embedder, model, records, texts };
}

/** A mirror over a list, in which a second write of one memory would show. `fault` runs before each operation. */
export function listMirror(settings = {}) {
  const mirror = {
    name: "list",
    copies: [] as any[],
    fault: (_operation, _copy): any => {},
    texts: () => mirror.copies.map(({ text }) => text).sort(),
    async put(copy) {
      await mirror.fault("put", copy);
      mirror.copies.push(copy);
    },
    async delete(copy) {
      await mirror.fault("delete", copy);
      mirror.copies = mirror.copies.filter(({ id }) => id !== copy.id);
    },
    ...settings,
  };
  return mirror;
}

/** One store, with a handle that has the mirrors and one that has none, as `custody revoke` has. */
export async function pair(kind, mirrors, options?) {
  const store = { ...newStore(kind), ...options };
  const errors: any[] = [];
  const plain = await open({ policy: POLICY, ...store });
  const attach = (list) => open({ ...store, policy: undefined, mirrors: list, onError: (error) => errors.push(error) });
  return { store, plain, errors, attach, custody: mirrors && (await attach(mirrors)) };
}

export const statusOf = async (custody) => (await custody.status()).mirrors[0];
