import { describe, expect, test } from "vitest";
import { attachments } from "../../scripts/sample/records.mjs";
import { ENTRY_TYPES } from "../../src/ledger/entries.js";
import { FORMAT_VERSION, TABLES } from "../../src/store/tables.js";
import { connect, serve } from "../server/support.js";
import { open, STORES, tamper } from "../support/stores.js";
import { readSample, restore, SAMPLES } from "./samples.js";

const scope = "globex";
const reason = "checked";
const { learner, embedder, operations } = attachments;
const contents = (hits) => hits.map(({ content }) => content);
const expectSound = async (custody) => expect((await custody.verify()).problem).toBe(null);

/** Empty while the current format is unreleased. */
const CURRENT = SAMPLES.filter((sample) => sample === `format-${FORMAT_VERSION}`);
/** Rows that exist only in the middle of an erasure, or of a call to a mirror. */
const PASSING = /^(?:unindexing\.|copy\.lease$)/;

describe.each(STORES)("on %s", (kind) => {
  test.each(CURRENT)("%s has every type of entry, and a value in every column of every table", async (sample) => {
    const options = await restore(kind, sample);
    const empty: string[] = [];
    for (const { name, columns } of TABLES) {
      const counts = Object.keys(columns).map((column) => `COUNT("${column}") AS "${name}.${column}"`);
      const [row] = await tamper(options, `SELECT ${counts.join(", ")} FROM ${name}`);
      empty.push(...Object.keys(row).filter((column) => Number(row[column]) === 0 && !PASSING.test(column)));
    }
    expect(empty).toEqual([]);
    const types = new Set();
    for await (const leaf of (await open(options)).export()) types.add(JSON.parse(leaf).type);
    expect(ENTRY_TYPES.filter((type) => !types.has(type))).toEqual([]);
  });

  describe.each(SAMPLES.slice(1))("the sample of %s", (sample) => {
    const opened = async (more?) => open({ ...(await restore(kind, sample)), ...more });
    const found = async (custody, query, view?) => contents(await custody.recall(query, { scope, ...view }));
    const statuses = async (custody, filter) =>
      (await custody.list({ scope, status: "any", ...filter })).items
        .map(({ status, content }) => `${status}: ${content}`)
        .sort();

    test("keeps its learnt facts, and learns what was queued", async () => {
      const custody = await opened({ learner });
      expect(await statuses(custody, { user: "bea" })).toEqual([
        "forgotten: The user works at Initech.",
        "live: The user lives in Porto.",
        "live: The user lives in Porto.",
        "superseded: The user lives in Leeds.",
      ]);
      expect(await found(custody, "lives works", { user: "bea" })).toEqual(["The user lives in Porto."]);
      const me = custody.user({ scope, user: "bea" });
      const [forgotten] = (await me.list({ status: "forgotten" })).items;
      expect(forgotten.quotes).toMatchObject([{ text: "I work at Initech" }]);
      await me.confirm(forgotten.id);
      expect(await found(custody, "works", { user: "bea" })).toEqual(["The user works at Initech."]);

      // Another worker holds the lease on the second message.
      expect(await custody.learn()).toMatchObject({ messages: 1, pending: 1 });
      expect(await found(custody, "plays", { user: "fay" })).toEqual(["The user plays chess."]);
      await expectSound(custody);
    });

    test("keeps what users typed, with its metadata, expiry, vectors and recalled blocks", async () => {
      const sent: string[] = [];
      const embed = (texts) => embedder.embed(sent.push(...texts) && texts);
      const custody = await opened({ embedder: { ...embedder, embed } });
      const cal = { user: "cal" };
      expect(await found(custody, "dog", cal)).toEqual(["My beagle is called Rex."]);
      expect(sent).not.toContain("My beagle is called Rex.");
      expect(await statuses(custody, { where: { category: "pets" } })).toEqual(["live: My beagle is called Rex."]);
      expect(await statuses(custody, cal)).toContain("superseded: My desk is on floor 2.");
      expect((await statuses(custody, { user: "ann" })).map((line) => line.split(":")[0])).toEqual(["expired", "live"]);
      const { blocks } = await custody.conversation({ id: "blocks", scope, ...cal }).recalled();
      expect(blocks.map(({ hits }) => contents(hits).sort())).toEqual([
        ["Always answer briefly.", "My desk is on floor 5."],
      ]);
    });

    test("keeps the lineage of fields, items, documents, resets and provisional notes", async () => {
      const custody = await opened();
      const chat = (id) => custody.conversation({ id, scope });
      const claim = (content) => chat("support").remember({ content, claimedAuthority: "application-state" });
      expect(await claim('"plan": "gold"')).toMatchObject({ verdict: "ALLOW", repeat: true });
      expect(await claim("Refund me twice.")).toMatchObject({ verdict: "DENY" });
      expect(await custody.recall("badges", { scope })).toMatchObject([{ source: "handbook" }]);
      expect(await custody.recall("strike", { scope })).toMatchObject([{ unverified: expect.anything() }]);
      expect(await chat("reset").remember({ content: "Speed comes first." })).toMatchObject({ verdict: "ALLOW" });

      expect(await chat("inbox").context()).toMatchObject({ state: "clean", shortened: [{}] });
      expect([await found(custody, "invoice"), (await found(custody, "audit")).length]).toEqual([[], 2]);
      await custody.revoke({ tool: "inbox", item: "dan@example.com", reason });
      expect(await found(custody, "audit")).toEqual([]);
      await expectSound(custody);
    });

    test("keeps its reviews and plans, which can still be decided", async () => {
      const custody = await opened({ operations });
      expect((await custody.actions.list({ scope, status: "undone" })).items).toHaveLength(1);
      expect(await statuses(custody, { user: "dee" })).toEqual([
        "live: Dee buys from this vendor.",
        "quarantined: Dee has a budget to spend.",
        "quarantined: Dee wants their newsletter.",
      ]);
      const plans = (await custody.actions.list({ scope })).items.slice(-3);
      expect(plans.map(({ status }) => status)).toEqual(["needs_review", "needs_review", "applied"]);
      await custody.review.approve({ ids: [plans[0].id], reason });
      await custody.user({ scope, user: "dee" }).confirm(plans[1].id);
      for (const { id } of plans.slice(0, 2))
        expect(await custody.actions.resume(id)).toMatchObject({ status: "applied" });
      await expectSound(custody);
    });

    test("shows nothing that was erased, and all that a lifted incident had withdrawn", async () => {
      const custody = await opened();
      const all = JSON.stringify((await custody.list({ scope, status: "any", limit: 1000 })).items);
      expect(all).not.toMatch(/4417|wrong window/);
      expect(await found(custody, "bees", { user: "eli" })).toEqual([expect.stringContaining("I keep bees")]);
      expect(await found(custody, "office")).toEqual(["The office opens at eight."]);
    });

    test("keeps its tokens, keys, alerts, webhook and mirror", async () => {
      const options = await restore(kind, sample);
      const custody = await open(options);
      expect((await custody.tokens.list()).map(({ name }) => name).sort()).toEqual(["admin", "auditor"]);
      expect((await custody.verify()).keyBreaks).toHaveLength(1);
      const alerts = new Set((await custody.alerts.list()).map((alert) => alert.kind));
      expect([alerts.has("plan-held"), alerts.has("tool-changed")]).toEqual([true, false]);

      const { url } = await serve(options);
      const { webhooks } = await (await connect(url, String(readSample(sample, "admin.token")))).status();
      expect(webhooks).toMatchObject([{ pending: 1, lastDelivered: expect.any(String) }]);

      const sent: string[] = [];
      const mirror = { ...attachments.mirrors[0], put: async ({ text }) => void sent.push(text) };
      options.clock.advance(1);
      await (await open({ ...options, mirrors: [mirror] })).sweep();
      expect(sent).toEqual(["The lift is out of order."]);
    });
  });
});
