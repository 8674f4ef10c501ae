import { expect, test } from "vitest";
import { open, STORES } from "../support/stores.js";
import { restore } from "./samples.js";

// In this sample, 0.1.0 stored "I live in Leeds" under `home_city`.
test.each(STORES)("a key of format 1 takes new values under either spelling, on %s", async (kind) => {
  const custody = await open(await restore(kind, "wide-quotes"));
  const view = { scope: "acme", user: "bo" };
  const current = (key) => custody.recall("", { ...view, key });
  expect(await current("home-city")).toMatchObject([{ key: "home_city", content: expect.stringContaining("Leeds") }]);
  for (const [city, key] of [
    ["Porto", "home-city"],
    ["Oslo", "home_city"],
    ["Rome", "Home City"],
  ]) {
    const chat = custody.conversation({ id: city, ...view });
    const content = `I moved to ${city}.`;
    await chat.witness({ kind: "user", text: content });
    await chat.remember({ content, key });
    for (const spelling of ["home-city", "home_city"]) expect(await current(spelling)).toMatchObject([{ content }]);
  }
  expect((await custody.verify()).problem).toBeNull();
});
