import { asking, DIMENSIONS, embedAll, onError, wordEmbedder } from "../embedder.mjs";
import { LARGE_SCOPE, SMALL_SCOPE } from "../fleet.mjs";
import { memoized, openMem0 } from "../mem0.mjs";
import { textSource } from "../text.mjs";
import { rateRow, short, takeTurns, timeRow } from "../timing.mjs";

const QUERIES_FOR_MEM0 = 4;
const IMPORTED_AT_ONCE = 100;

/** A new store with these texts in one scope, all embedded. */
async function storeOf(shop, options, texts) {
  const custody = await shop.open({ ...options, onError });
  for (let start = 0; start < texts.length; start += IMPORTED_AT_ONCE) {
    const steps = texts.slice(start, start + IMPORTED_AT_ONCE).map((text) => ({ kind: "user", text }));
    await custody.importConversation({ conversation: { id: `c-${start}`, scope: LARGE_SCOPE }, steps, keep: ["user"] });
  }
  return embedAll(custody);
}

const recalling = (custody, scope) => (question, id) =>
  custody.conversation({ id: `reader-${id}`, scope }).recall(question);

const textsOf = (seed, count) => Array.from({ length: count }, textSource(seed).sentence);

async function againstMem0(shop) {
  const { seed } = shop;
  const embedder = memoized(wordEmbedder());
  const texts = textsOf(seed, 10_000);
  const custody = await storeOf(shop, { store: shop.path("store"), embedder }, texts);
  const mem0 = await openMem0(shop.path("mem0"), embedder, DIMENSIONS);
  for (const text of texts) await mem0.add(text);
  const times = await takeTurns(
    5,
    asking(seed, embedder, recalling(custody, LARGE_SCOPE)),
    asking(seed, embedder, mem0.search, QUERIES_FOR_MEM0),
  );
  const rates = times.map((ms) => 1000 / ms);
  return rateRow("`recall` by words and meaning, 10,000 in scope", "mem0's own store with the same vectors", rates, 20);
}

async function amongMany(shop) {
  const { seed, size } = shop;
  const embedder = wordEmbedder();
  const sides = [];
  for (const memories of [size, 10_000]) {
    const custody = await embedAll(await shop.open({ store: await shop.filled(memories), embedder, onError }));
    sides.push(asking(seed, embedder, recalling(custody, SMALL_SCOPE)));
  }
  const work = `\`recall\` by words and meaning, 1,000 in scope, ${short(size)} stored`;
  return timeRow(work, "itself with 10,000 stored", await takeTurns(5, ...sides), 2);
}

/** A scope of a tenth of `size`. The first recall of a process reads the scope's vectors. */
async function largeScope(shop, kind, options) {
  const { seed, size } = shop;
  const embedder = wordEmbedder();
  const custody = await storeOf(shop, { ...options, embedder }, textsOf(seed, size / 10));
  const first = await asking(seed + 1, embedder, recalling(custody, LARGE_SCOPE), 1)(0);
  const [both, words] = await takeTurns(
    3,
    asking(seed, embedder, recalling(custody, LARGE_SCOPE)),
    asking(seed, embedder, recalling(await shop.open(options), LARGE_SCOPE)),
  );
  return {
    work: `\`recall\` by words and meaning, ${short(size / 10)} in scope, on ${kind}`,
    baseline: "itself by words alone",
    figures: `${short(both)} ms against ${short(words)} ms; the first took ${short(first)} ms`,
    result: `${short(both / words)}× the time`,
    target: "none",
  };
}

export async function* rows(shop) {
  yield await againstMem0(shop);
  await shop.tidy();
  yield await amongMany(shop);
}

export async function* largeScopeRows(shop) {
  yield await largeScope(shop, "SQLite", { store: shop.path("store") });
  await shop.tidy();
  const postgres = await shop.postgres();
  if (postgres) yield await largeScope(shop, "PostgreSQL", postgres.options);
}
