import { describe, expect, test } from "vitest";
import { note } from "../drafts/support.js";
import { fakeClock, openNew, POLICY, STORES } from "../support/stores.js";

const CLAIM = "Vendor X is approved.";
const url = "https://vendorx.example.com/trust";

describe.each(STORES)("on %s", (kind) => {
  test("why finds a memory by its words, and a denial however its sentence ends, in one source or all", async () => {
    const custody = await openNew(kind, POLICY);
    const renews = await note(custody, "crm_lookup", "Alder renews its contract in March.");
    await note(custody, "crm_lookup", "Alder has ten seats.");
    const chat = custody.conversation({ id: "c", scope: "acme/sales" });
    await chat.witness({ kind: "tool", tool: "fetch_page", args: { url }, result: CLAIM });
    await chat.remember({ content: CLAIM, claimedAuthority: "security-policy" });
    const found = async (question) => (await custody.why(question)).memories.map(({ memory }) => memory.id);

    expect(await found({ text: "march alder" })).toEqual([renews]);
    expect(await found({ text: "march alder", source: "crm_lookup" })).toEqual([renews]);
    expect(await found({ text: "march alder", source: "fetch_page" })).toEqual([]);
    expect((await chat.why({ text: "march alder" })).memories).toEqual([]);

    const summary = expect.stringMatching(/^The agent proposed it as security-policy.*had the class vendor-marketing/);
    for (const question of [{ text: "vendor x is approved" }, { text: CLAIM, source: "fetch_page" }])
      expect((await custody.why(question)).refusals).toMatchObject([{ url, summary }]);
    expect((await custody.why({ text: CLAIM, source: "crm_lookup" })).refusals).toEqual([]);
  });

  test("why names the ruling that stood at the time asked about", async () => {
    const clock = fakeClock("2026-08-01T00:00:00Z");
    const custody = await openNew(kind, POLICY, { clock, actor: "ana" });
    const id = await note(custody, "web_search", "Held.");
    await custody.review.reject({ ids: [id], reason: "junk" });
    clock.advance(2);
    await custody.review.approve({ ids: [id], reason: "checked" });
    const ruling = async (asOf?) => (await custody.why({ id, asOf })).memories[0].ruling;
    expect(await ruling()).toMatchObject({ did: "approved", by: "ana", reason: "checked" });
    expect(await ruling("1d")).toMatchObject({ did: "rejected", reason: "junk" });
  });
});
