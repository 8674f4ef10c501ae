import { expect, test } from "vitest";
import { openNew, POLICY, STORES } from "../support/stores.js";

test.each(STORES)("on %s, an erasure with a version destroys what its preview listed, or nothing", async (kind) => {
  const custody = await openNew(kind, POLICY);
  const target = { scope: "acme", user: "ana" };
  const add = async (content) => (await custody.user(target).add({ content })).id;
  const first = await add("I live in Leeds.");
  const stale = await custody.erase({ ...target, preview: true });
  expect(stale.erasedIds).toEqual([first]);
  const second = await add("I have a beagle.");
  await expect(custody.erase({ ...target, version: stale.version, reason: "r" })).rejects.toMatchObject({
    code: "conflict",
  });
  expect((await custody.list({ ids: [second] })).items).toMatchObject([{ content: "I have a beagle." }]);

  const { version } = await custody.erase({ ...target, preview: true });
  await custody.user({ ...target, user: "ben" }).add({ content: "I live in Porto." });
  expect(await custody.erase({ ...target, version, reason: "r" })).toMatchObject({ erased: { memories: 2 } });
});
