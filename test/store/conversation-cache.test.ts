import { expect, test } from "vitest";
import { ConversationCache } from "../../src/store/conversation-cache.js";

const BUDGETS = { short: 4_000_000, long: 100_000_000 };
const weighing = (weight): any => ({ context: { weight } });

function cacheOf(weights) {
  const cache = new ConversationCache(BUDGETS);
  for (const [digest, weight] of Object.entries(weights)) cache.set(digest, weighing(weight));
  return cache;
}

const held = (cache, digests) =>
  [...digests].filter((digest) => {
    try {
      return cache.get(digest);
    } catch {
      return false;
    }
  });

test("nothing that the running commit uses is evicted, and the budget holds again after it", () => {
  const cache = cacheOf({ a: 40_000_000, b: 40_000_000, c: 40_000_000 });
  expect(held(cache, "abc")).toEqual(["a", "b", "c"]);
  cache.release();
  expect(held(cache, "abc")).toEqual(["b", "c"]);
});

test("long and short conversations do not evict each other", () => {
  const cache = cacheOf({ a: 2_000_000, L: 500_000_000, b: 2_000_000, c: 2_000_000 });
  cache.release();
  expect(held(cache, "aLbc")).toEqual(["L", "b", "c"]);
});

test("a conversation is weighed again after each commit that used it", () => {
  const cache = cacheOf({ a: 60_000_000, b: 5000 });
  cache.release();
  (cache.get("b") as any).context.weight = 50_000_000;
  cache.release();
  expect(held(cache, "ab")).toEqual(["b"]);
});

test("a rollback drops only what its commit used", () => {
  const cache = cacheOf({ a: 5000, b: 5000 });
  cache.release();
  cache.get("b");
  cache.discard();
  expect(held(cache, "ab")).toEqual(["a"]);
});
