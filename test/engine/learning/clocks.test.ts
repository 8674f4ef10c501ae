import { expect, test } from "vitest";
import { STORES } from "../../support/stores.js";
import { learningWorld } from "./support.js";

test.each(STORES)("a fact learnt while the clock was ahead can be replaced, on %s", async (kind) => {
  const { clock, say, texts } = await learningWorld(kind);
  await say("Hello.");
  clock.advance(30);
  await say("I live in Leeds.", "c-2");
  clock.advance(-29);
  await say("I live in Porto.", "c-3");
  expect(await texts()).toEqual(["The user lives in Porto."]);
});
