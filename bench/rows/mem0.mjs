// Both sides get the same texts and ready vectors, and neither calls a language model. mem0's own store is an SQLite
// file with SQLite's defaults, a rollback journal and full sync, so its writes too are on disk when they return. Its
// history, which would cost it a second commit, is off.
import { asking, DIMENSIONS, embedAll, onError, wordEmbedder } from "../embedder.mjs";
import { allowed, inFlight } from "../fleet.mjs";
import { memoized, openMem0 } from "../mem0.mjs";
import { textSource } from "../text.mjs";
import { perSecond, rateRow, short, takeTurns } from "../timing.mjs";

const USER = { scope: "acme/assistant", user: "u-1" };
const BASELINE = "mem0's own store with the same vectors";
const TARGET = 2;
const ROUNDS = 5;
const WRITES = 400;
const QUERIES = 20;

async function openBoth(shop) {
  const embedder = memoized(wordEmbedder());
  const custody = await shop.open({ store: shop.path("store"), embedder, onError });
  const mem0 = await openMem0(shop.path("mem0"), embedder, DIMENSIONS);
  return { embedder, custody, mem0 };
}

/** Two ways to store what a user said. An agent's takes two calls, since the gate needs the message witnessed. */
const WAYS = {
  "`user.add`": (custody, content) => allowed(custody.user(USER).add({ content })),
  async "`witness` and `remember`"(custody, content, id) {
    const chat = custody.conversation({ ...USER, id });
    await chat.witness({ kind: "user", text: content });
    await allowed(chat.remember({ content }));
  },
};

/** Our time runs until the last text has its vector, as mem0's `add` stores both at once. */
async function writes(shop, way, width) {
  const { embedder, custody, mem0 } = await openBoth(shop);
  const side = (write, finish) => async (round) => {
    const texts = Array.from({ length: WRITES }, textSource(shop.seed * 100 + round).sentence);
    await embedder.embed(texts);
    return perSecond(WRITES, async () => {
      await inFlight(width, WRITES, (i) => write(texts[i], `c-${round}-${Math.floor(i / 10)}`));
      await finish?.();
    });
  };
  const rates = await takeTurns(
    ROUNDS,
    side(
      (text, id) => WAYS[way](custody, text, id),
      () => embedAll(custody),
    ),
    side((text) => mem0.add(text)),
  );
  return rateRow(`${way}, embedded, ${width === 1 ? "one at a time" : `${width} in flight`}`, BASELINE, rates, TARGET);
}

/** Our recall also commits its hits to the ledger, and mem0's search writes nothing. */
async function searches(shop, count) {
  const { embedder, custody, mem0 } = await openBoth(shop);
  const texts = Array.from({ length: count }, textSource(shop.seed).sentence);
  await inFlight(64, count, (i) => WAYS["`user.add`"](custody, texts[i]));
  await embedAll(custody);
  for (const text of texts) await mem0.add(text);
  const recall = (question, id) => custody.conversation({ ...USER, id }).recall(question);
  const sides = [recall, mem0.search].map((search) => asking(shop.seed, embedder, search, QUERIES));
  const rates = (await takeTurns(ROUNDS, ...sides)).map((ms) => 1000 / ms);
  return rateRow(`\`recall\` by words and meaning, a user with ${short(count)} memories`, BASELINE, rates, TARGET);
}

export async function* rows(shop) {
  for (const way of Object.keys(WAYS)) for (const width of [1, 64]) yield await writes(shop, way, width);
  for (const count of [100, 1000]) yield await searches(shop, count);
}
