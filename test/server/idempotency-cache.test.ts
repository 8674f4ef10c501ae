import { expect, test } from "vitest";
import { IdempotencyCache } from "../../src/server/idempotency-cache.js";

const lost = async () => "lost";
const ask = (cache, key, answer) => cache.answer(key, "request", async () => answer, lost);
async function flood(cache, count) {
  for (let i = 0; i < count; i++) await ask(cache, `small ${i}`, "x".repeat(70));
}

test("an answer outlasts 8,000 small ones, and memory is bounded", async () => {
  const cache = new IdempotencyCache();
  await ask(cache, "key", "first");
  await flood(cache, 8000);
  expect(await ask(cache, "key", "second")).toBe("first");
  await flood(cache, 20_000);
  expect(await ask(cache, "key", "second")).toBe("second");
});

test("an answer larger than the cache is kept, beside the others", async () => {
  const cache = new IdempotencyCache();
  await ask(cache, "small", "first");
  await ask(cache, "large", "x".repeat(5_000_000));
  expect((await ask(cache, "large", "second")).length).toBe(5_000_000);
  expect(await ask(cache, "small", "second")).toBe("first");
});

test("a request that still runs is never pushed out, and an erasure takes its answer too", async () => {
  const cache = new IdempotencyCache();
  let finish;
  const running = ask(cache, "key", new Promise((resolve) => (finish = resolve)));
  await flood(cache, 20_000);
  const retry = ask(cache, "key", "second");
  cache.blank("another");
  finish("first");
  expect([await running, await retry]).toEqual(["first", "first"]);
  expect(await ask(cache, "key", "third")).toBe("lost");
});
