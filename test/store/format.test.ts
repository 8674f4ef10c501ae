import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { FORMAT_VERSION } from "../../src/store/tables.js";
import { open, STORES } from "../support/stores.js";
import { readSample, restore, SAMPLES } from "./samples.js";

test("every released format has a stored sample", () => {
  const changelog = readFileSync(new URL("../../CHANGELOG.md", import.meta.url), "utf8");
  const unreleased = /^## Unreleased\n(.*?)^## /ms.exec(changelog)?.[1] ?? "";
  const released = FORMAT_VERSION - Number(unreleased.includes(`format ${FORMAT_VERSION}`));
  expect(SAMPLES).toEqual(Array.from({ length: released }, (_, i) => `format-${i + 1}`));
});

describe.each(SAMPLES)("the sample of %s", (sample) => {
  test.each(STORES)("opens whole on %s, and goes on from where it was", async (kind) => {
    const read = (file) => readSample(sample, file);
    const custody = await open(await restore(kind, sample));
    const verified = async () =>
      expect((await custody.verify({ against: String(read("checkpoint")) })).problem).toBe(null);
    const found = async (query, view) =>
      (await custody.recall(query, { scope: "acme", ...view })).map(({ content }) => content);
    await verified();
    expect((await custody.list({ status: "any", limit: 1000 })).items).toMatchObject(
      JSON.parse(String(gunzipSync(read("records.json.gz")))),
    );
    expect((await custody.actions.list({ scope: "acme" })).items).toMatchObject([{ status: "applied" }]);

    // Old memories are found by their words, and old events by their keyed digests.
    for (const query of ["乌龙茶", "CAFE"]) expect(await found(query, {})).toEqual(["我喜欢喝乌龙茶, at the café."]);
    expect((await found("shipping order 17", { scope: "acme/orders" }))[0]).toBe("Order 17 has shipped.");
    const steps = [{ kind: "user", text: "An imported line." }] as const;
    expect(
      await custody.importConversation({ conversation: { scope: "acme" }, steps: [...steps], keep: ["user"] }),
    ).toMatchObject({ events: 0, allowed: 0 });
    const chat = custody.conversation({ id: "move", scope: "acme", user: "u-1" });
    expect((await chat.witness({ kind: "user", text: "I moved to Porto.", id: "m-2" })).entry).toBe(null);
    await chat.witness({ kind: "user", text: "I moved to Graz." });
    await chat.remember({ content: "I moved to Graz.", claimedAuthority: "user-preference", key: "home" });
    expect(await found("moved", { user: "u-1" })).toEqual(["I moved to Graz."]);

    const incident = (await custody.incidents.list()).items.at(-1);
    expect(await custody.incidents.lift(incident.id, { reason: "false alarm" })).toMatchObject({ released: 2 });
    expect((await custody.erase({ scope: "acme/orders", reason: "closed" })).erased.memories).toBe(260);
    await verified();
  });
});
