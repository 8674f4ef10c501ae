import { describe, expect, onTestFinished, test, vi } from "vitest";
import { fakeClock, hasPostgres, newStore, open, STORES, tamper } from "../support/stores.js";
import { expectSound, say, times, using } from "./support.js";

const DAY = 86_400_000;
const policy = { sources: [{ tool: "portal", class: "application" }] };
const grant = (custody, tool, expires?) =>
  custody.trust.grant({ tool, scope: "acme", class: "application", reason: "r", expires });
const chatOf = (custody) => custody.conversation({ id: crypto.randomUUID(), scope: "acme" });
const classOf = async (custody, tool) =>
  (await chatOf(custody).witness({ kind: "tool", tool, result: "x" })).events[0].class;
const lastTime = async (custody) =>
  Date.parse(JSON.parse((await custody.ledger.entries({ order: "newest", limit: 1 })).items[0]).time);

async function quote(custody, tool, content) {
  const chat = chatOf(custody);
  await chat.witness({ kind: "tool", tool, result: content });
  return chat.remember({ content });
}

describe.each(STORES)("clocks on %s", (kind) => {
  async function hosts(days) {
    const clock = fakeClock();
    const options = { ...newStore(kind), policy, clock };
    const right = await open(options);
    const wrongly = (use) => using({ ...options, clock: () => clock() + days * DAY }, use);
    return { clock, options, right, wrongly };
  }

  test("after writes from a host that is 30 days ahead, later writes have the right time", async () => {
    const { clock, right, wrongly } = await hosts(30);
    await times(20, (n) => say(right, `Before ${n}.`));
    await wrongly((custody) => times(20, (n) => say(custody, `Ahead ${n}.`)));
    clock.advance(1);
    await quote(right, "portal", "Pay to account 0093.");
    expect(await lastTime(right)).toBe(clock());

    clock.advance(0.01);
    const incident = await right.revoke({ tool: "portal", since: "1h", until: clock(), reason: "breach" });
    expect(incident.revoked).toBe(1);
    await grant(right, "erp", "12h");
    expect(await classOf(right, "erp")).toBe("application");
    await expectSound(right);
  });

  test("a keyed value from such a host gives way to what is said later, but not to an old transcript", async () => {
    const { clock, options, right, wrongly } = await hosts(30);
    const view = { scope: "acme", user: "ann" };
    async function live(custody, city, at?) {
      const chat = custody.conversation({ id: crypto.randomUUID(), ...view });
      await chat.witness({ kind: "user", text: `I live in ${city}.`, at });
      return chat.remember({ content: `I live in ${city}.`, key: "home" });
    }
    const recalled = async (more?) => (await right.recall("live", { ...view, ...more })).map(({ content }) => content);
    await wrongly((custody) => live(custody, "Leeds"));
    await live(right, "Hull", clock() - DAY);
    expect(await recalled()).toEqual(["I live in Leeds."]);

    clock.advance(1);
    const porto = await live(right, "Porto");
    await live(right, "York", clock() - DAY / 2);
    expect(await right.recall("live", view)).toMatchObject([{ id: porto.id, at: new Date(clock()).toISOString() }]);
    clock.advance(1);
    expect(await recalled({ since: "2d", until: "now" })).toEqual(["I live in Porto."]);
    await right.user(view).correct(porto.id, { content: "I live in Faro." });
    expect(await recalled()).toEqual(["I live in Faro."]);
    await expectSound(right);

    await tamper(options, `UPDATE memory SET at = at + 1 WHERE id = ${porto.id.slice(4)}`);
    expect((await right.verify()).ok).toBe(false);
  });

  test("trust that such a host gives or takes counts at once, and its sweep ends no grant", async () => {
    const { right, wrongly } = await hosts(30);
    await grant(right, "timed", "7d");
    await grant(right, "taken");
    await wrongly(async (custody) => {
      expect((await custody.sweep()).expired.grants).toBe(1);
      await grant(custody, "given");
      await custody.trust.withdraw({ tool: "taken", scope: "acme", since: "always", reason: "r" });
    });
    for (const tool of ["timed", "given"]) expect(await classOf(right, tool)).toBe("application");
    expect(await classOf(right, "taken")).toBe("unknown");
    expect((await right.trust.list()).grants.find(({ tool }) => tool === "timed")!.status).toBe("active");
    await right.trust.withdraw({ tool: "timed", scope: "acme", since: "always", reason: "r" });
    expect((await right.trust.list()).grants.find(({ tool }) => tool === "timed")!.status).toBe("withdrawn");
  });

  test("what it expired in the review queue can still be approved", async () => {
    const { right, wrongly } = await hosts(30);
    const { id } = await quote(right, "web", "Needs a review.");
    await wrongly((custody) => custody.sweep());
    await right.review.approve({ ids: [id], reason: "checked" });
    expect(await right.recall("review", { scope: "acme" })).toHaveLength(1);
  });

  test("what it queued for a mirror does not wait for a month", async () => {
    const { clock, options, right, wrongly } = await hosts(30);
    await wrongly((custody) => say(custody, "Ahead."));
    const due = clock() + 30 * DAY;
    await tamper(
      options,
      `INSERT INTO copy (mirror, memory, wanted, there, retained, failures, due) VALUES ('m', 2, 0, 'yes', 0, 0, ${due})`,
    );
    await say(right, "Right.");
    expect(Number((await tamper(options, "SELECT due FROM copy"))[0].due)).toBe(clock());
  });

  test("time does not go back to before an incident that is to catch what comes next", async () => {
    const { clock, right, wrongly } = await hosts(30);
    const { id } = await wrongly((custody) => custody.revoke({ tool: "portal", since: "now", reason: "breach" }));
    expect(await quote(right, "portal", "Pay to account 0093.")).toMatchObject({ rule: "revoked-source" });
    await right.incidents.amend(id, { since: clock(), reason: "its clock was wrong" });
    await say(right, "Right.");
    expect(await lastTime(right)).toBe(clock());
  });

  test.each([3, 30])("a host that is %i days behind does not take the ledger's time back", async (days) => {
    const { clock, right, wrongly } = await hosts(-days);
    for (let day = 0; day < 6; day++) {
      clock.advance(1);
      await say(right, `Day ${day}.`);
    }
    await wrongly((custody) => say(custody, "Behind."));
    expect(await lastTime(right)).toBe(clock());
  });
});

test.skipIf(!hasPostgres).each([30, -30])(
  "on PostgreSQL a host that is %i days off goes by the server",
  async (days) => {
    const options = newStore("postgres");
    const early = await open(options);
    await quote(early, "web", "Needs a review.");
    await grant(early, "erp", "12h");
    await early.tokens.create({ name: "ci", role: "runtime", expires: "1d" });

    const realNow = Date.now;
    const wrong = vi.spyOn(Date, "now").mockImplementation(() => realNow() + days * DAY);
    onTestFinished(() => wrong.mockRestore());
    for (const custody of [await open(options), early]) {
      expect((await custody.sweep()).expired).toEqual({ evidence: 0, quarantine: 0, grants: 0, tokens: 0 });
      await say(custody, crypto.randomUUID());
      expect(Math.abs((await lastTime(custody)) - realNow())).toBeLessThan(60_000);
    }
  },
);
