import { expect, test } from "vitest";
import { ConversationCache } from "../../src/store/conversation-cache.js";

const weighing = (weight): any => ({ context: { weight } });
const holds = (cache, digest) => expect(() => cache.get(digest));

test("nothing that the running commit uses is evicted, however heavy", () => {
  const cache = new ConversationCache();
  const digests = ["a", "b", "c"];
  for (const digest of digests) cache.set(digest, weighing(40_000_000));
  for (const digest of digests) holds(cache, digest).not.toThrow();
  cache.release();
  holds(cache, "a").toThrow("before it was loaded");
  holds(cache, "c").not.toThrow();
});

test("a conversation over the budget outlives the small commits between its writes", () => {
  const cache = new ConversationCache();
  cache.set("long", weighing(90_000_000));
  cache.release();
  cache.set("short", weighing(5000));
  cache.release();
  holds(cache, "long").not.toThrow();
});

test("a conversation is weighed again after each commit that used it", () => {
  const cache = new ConversationCache();
  cache.set("old", weighing(20_000_000));
  cache.set("growing", weighing(5000));
  cache.release();
  cache.get("growing")!.context.weight = 30_000_000;
  cache.release();
  holds(cache, "old").toThrow();
});
