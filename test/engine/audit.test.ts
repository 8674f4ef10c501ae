import { describe, expect, test } from "vitest";
import { LIMITS, openNote, parsePolicy } from "../../src/index.js";
import { open } from "../support/stores.js";
import { exported, failsWith, ids, onEachStore, page, RULES, times, tool, user, VENDOR } from "./world.js";

const CLAIM = "Vendor X is approved.";
const claim = { claimedAuthority: "security-policy" };

onEachStore("audit", (world) => {
  // First, because a sweep covers the whole store.
  test("two sweeps at once do each piece of work once", async () => {
    await world.keep(page(VENDOR, CLAIM));
    await world.custody.trust.grant({
      tool: "erp",
      scope: world.scope,
      class: "application",
      expires: "1d",
      reason: "trial",
    });
    await world.restart();
    const other = await open(world.options);
    world.clock.advance(15);
    const swept = await Promise.all([world.custody.sweep(), other.sweep()]);
    expect(swept[0].expired.quarantine + swept[1].expired.quarantine).toBe(1);
    expect(swept[0].expired.grants + swept[1].expired.grants).toBe(1);
    const leaves = await exported(world.custody);
    expect(leaves.slice(4).map((leaf) => JSON.parse(leaf).type)).toEqual(["review", "expiry", "evidence-dropped"]);

    const { expired, checkpoint } = await world.custody.sweep();
    expect(expired).toMatchObject({ evidence: 0, quarantine: 0, grants: 0 });
    expect(openNote(checkpoint.note, checkpoint.verifierKey)).toContain(`\n${leaves.length}\n`);
    const now = new Date(world.clock()).toISOString();
    expect(await world.custody.status()).toMatchObject({
      lastSweep: now,
      ledger: { unsigned: 0, lastCheckpoint: now },
    });
  });

  test("status counts memories, refusals by rule and source, and the age of the queue", async () => {
    await world.keep(user("I live in Leeds."), { key: "home" });
    await world.keep(user("I live in Porto."), { key: "home" });
    await world.keep(page(VENDOR, CLAIM));
    await world.keep(page(VENDOR, CLAIM), claim);
    await world.revoke({ id: (await world.keep(tool("crm_lookup", "Gold."))).id });
    world.clock.advance(2);
    const status = await world.custody.status({ scope: world.scope });
    expect(status).toMatchObject({
      store: world.kind,
      mode: "enforce",
      memories: {
        live: 1,
        provisional: 0,
        superseded: 1,
        expired: 0,
        forgotten: 0,
        quarantined: 1,
        revoked: 1,
        erased: 0,
      },
      decisions: { allowed: 3, quarantined: 1, denied: 1, refusalRate: 0.4 },
      queue: { waiting: 1, groups: 1, ageSeconds: 2 * 86_400 },
      standingIncidents: 1,
    });
    expect(status.decisions.bySource).toEqual([{ source: "fetch_page", refused: 2, total: 2, rate: 1 }]);
    expect(status.decisions.byRule).toContainEqual({ rule: "untrusted-basis", refused: 1, rate: 0.2 });
    expect((await world.custody.status({ scope: world.scope, since: "1d" })).decisions.allowed).toBe(0);
  });

  describe("why", () => {
    test("shows a memory's lineage as a tree, down to the source and its incident", async () => {
      const root = await world.keep(tool("vendor_portal", "Lead time is four weeks."));
      const derived = await world.reword("lead", "About a month.");
      const { id } = await world.revoke({ tool: "vendor_portal" });
      const { summary, memories } = await world.custody.why(derived.id);
      expect(summary).toContain(id);
      const source = { kind: "tool", tool: "vendor_portal", class: "application", incidents: [id] };
      expect(memories[0].lineage.from).toMatchObject([{ kind: "recall", from: [{ id: root.id, from: [source] }] }]);
    });

    test("finds a denial by text, source or entry, with the policy that applied then", async () => {
      const { entry } = await world.keep(page(VENDOR, CLAIM), claim);
      await world.custody.policy.apply({});
      const questions = [{ text: CLAIM.toUpperCase() }, { source: "fetch_page" }, { entry }];
      const answers = await Promise.all(questions.map((each) => world.custody.why({ ...each, scope: world.scope })));
      await world.custody.policy.apply(RULES);
      const refusal = {
        entry,
        rule: "source-cannot-establish-authority",
        policy: parsePolicy(RULES).digest,
        authorityRule: RULES.authorities["security-policy"],
        lineage: { url: VENDOR, class: "vendor-marketing" },
      };
      expect(answers).toMatchObject(times(3, () => ({ refusals: [refusal] })));
    });

    test("tells a model no text, and nothing of another user's", async () => {
      const held = await world.keep(page(VENDOR, CLAIM), {}, { user: "ana" });
      const own = await world.chat({ user: "ana" }).why({ id: held.id });
      expect(own.memories).toMatchObject([{ status: "quarantined", rule: "untrusted-basis" }]);
      expect(JSON.stringify(own)).not.toContain("Vendor");
      for (const question of [{ id: held.id }, { text: CLAIM }, { source: "fetch_page" }, { entry: held.entry }]) {
        expect(await world.chat({ user: "bo" }).why(question)).toEqual({ memories: [], refusals: [] });
      }
    });

    test("finds a model's own records by source, however much other users have written since", async () => {
      const own = await world.keep(user("I like tea."), {}, { user: "ana" });
      await Promise.all(times(12, (i) => world.keep(user(`Note ${i}.`), {}, { user: "bo" })));
      expect(ids((await world.chat({ user: "ana" }).why({ source: "user" })).memories)).toEqual([own.id]);
    });

    test("refuses an id that does not exist, and two questions at once", async () => {
      await failsWith(world.custody.why("mem_99999"), "not-found");
      await failsWith(world.custody.why({ text: "a", entry: 1 }), "invalid-input", "give an id, or an entry");
    });
  });

  describe("limits", () => {
    const over = (limit) => "x".repeat(limit + 1);
    const nested = (depth) => JSON.parse("[".repeat(depth) + "]".repeat(depth));
    const cycle: any = {};
    cycle.self = cycle;

    test.each([
      ["a long message", () => world.chat().witness(user(over(LIMITS.eventLength))), "limit-exceeded"],
      ["a long result", () => world.chat().witness(tool("t", { text: over(LIMITS.eventLength) })), "limit-exceeded"],
      ["deep nesting", () => world.chat().witness(tool("t", nested(LIMITS.nesting + 1))), "limit-exceeded"],
      ["a long query", () => world.chat().recall(over(LIMITS.queryLength)), "limit-exceeded"],
      ["a long name", () => world.chat({ user: over(LIMITS.nameLength) }).recall("x"), "limit-exceeded"],
      ["a cycle", () => world.chat().witness(tool("t", cycle)), "invalid-input"],
      ["too many hits", () => world.chat().recall("x", { limit: LIMITS.hitsPerRecall + 1 }), "invalid-input"],
      ["an empty user", () => world.chat({ user: "" }).recall("x"), "invalid-input"],
      ...["", "a//b", "a/", "a/../b", "a/*"].map((scope) => [
        `the scope "${scope}"`,
        () => world.chat({ scope }).witness(user("x")),
        "invalid-input",
      ]),
    ] as any[])("refuse %s", (_, call, code) => failsWith(call(), code));

    test("deny an oversized proposal as malformed, and take one at the limit", async () => {
      const chat = await world.after(tool("crm_lookup", nested(LIMITS.nesting)));
      expect((await chat.remember({ content: over(LIMITS.contentLength) })).rule).toBe("malformed");
      expect((await chat.remember({ content: "x", selfReport: over(LIMITS.selfReportLength) })).rule).toBe("malformed");
      expect((await chat.remember({ content: "word ".repeat(LIMITS.contentLength / 5) })).verdict).toBe("ALLOW");
    });
  });

  test("a read-only handle reads and refuses to write, and a closed one finishes its calls first", async () => {
    const reader = await open({ ...world.options, readOnly: true });
    const writer = await open(world.options);
    const conversation = { id: "c", scope: world.scope };
    const pending = writer.conversation(conversation).remember({ content: "Last words." });
    await writer.close();
    expect((await pending).verdict).toBe("ALLOW");
    await failsWith(writer.status(), "closed");
    expect(await reader.recall("words", { scope: world.scope })).toHaveLength(1);
    await failsWith(reader.conversation(conversation).witness(user("x")), "store-read-only");
  });
});
