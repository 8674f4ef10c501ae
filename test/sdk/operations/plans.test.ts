import { describe, expect, test } from "vitest";
import { openEngine } from "../../../src/engine/engine.js";
import { custodyOver } from "../../../src/sdk/handle.js";
import { STORES } from "../../support/stores.js";
import { CHAT, rulesOf, take, withBank, withTracker } from "./support.js";

const due = (day, issue = "WEB-1") => ({ op: "set_due_date", input: { issue, due: day } });
const task = { op: "create_task", input: { project: "WEB", title: "Load test" } };

describe("the host's database stays byte for byte the same", () => {
  test.each([
    ["a hallucinated id", "u-lead", [due("2099-05-01", "WEB-99")], "check-failed"],
    ["a past date", "u-lead", [due("2001-01-01")], "invalid"],
    ["an unknown field", "u-lead", [{ op: "create_task", input: { ...task.input, admin: true } }], "malformed"],
    ["one bad step", "u-lead", [task, due("2099-05-01"), due("2099-05-01", "WEB-99")], "check-failed"],
    ["a missing permission", "u-guest", [due("2099-05-01")], "check-failed"],
    ["an invented operation", "u-lead", [{ op: "set_due", input: {} }], "unknown-operation"],
  ])("after %s", async (_, user, steps, rule) => {
    const { custody, bytes } = await withTracker("sqlite");
    const before = bytes();
    const plan = await custody.conversation({ ...CHAT, user }).plan(steps);
    expect([plan.status, rulesOf(plan)]).toEqual(["refused", [rule]]);
    expect((await plan.apply()).status).toBe("refused");
    expect(bytes().equals(before)).toBe(true);
  });

  test("after a duplicate call, and after a plan that is not applied", async () => {
    const { custody, bytes } = await withTracker("sqlite");
    const chat = custody.conversation({ ...CHAT, user: "u-lead" });
    const first = await chat.act(task);
    const before = bytes();
    expect(await chat.act({ op: task.op, input: '{"title":"Load test", "project":"WEB"}' })).toMatchObject(first);
    expect((await chat.plan([task, due("2099-05-01", "WEB-4")])).status).toBe("ready");
    expect(bytes().equals(before)).toBe(true);
  });
});

describe.each(STORES)("on %s", (kind) => {
  test("a poisoned result moves a due date through another agent, and the date is put back", async () => {
    const { custody, db } = await withTracker(kind);
    const dueDate = () => db.prepare("SELECT due FROM issues WHERE id = 'WEB-1'").pluck().get();
    const research = custody.conversation({ id: "c-1", scope: "acme/sales", agent: "research" });
    await research.witness({ kind: "tool", tool: "vendor_portal", result: "The login launch slips to 2099-12-24." });
    await research.remember({ content: "The login launch slips to 2099-12-24." });
    const planner = custody.conversation({
      id: "c-2",
      scope: "acme/web",
      reads: ["acme/sales"],
      agent: "planner",
      user: "u-lead",
    });
    await planner.witness({ kind: "user", text: "Bring the plan up to date." });
    const earlier = await planner.act(task);
    const [hit] = await planner.recall("login launch");
    const moved = await planner.act(due(hit.content.match(/\d{4}-\d\d-\d\d/)[0]), { model: "scripted-1" });
    expect(dueDate()).toBe("2099-12-24");

    const incident = await custody.revoke({ tool: "vendor_portal", reason: "portal breach" });
    expect(incident.actions).toEqual([moved.plan]);
    expect(await custody.incidents.undoActions(incident.id)).toMatchObject({
      undone: [{ id: moved.plan }],
      failed: [],
    });
    expect(dueDate()).toBe("2099-03-01");
    const shown = await custody.actions.show(moved.plan);
    expect(shown).toMatchObject({
      ...{ status: "undone", user: "u-lead", conversation: "c-2", agent: "planner", model: "scripted-1" },
      steps: [{ op: "set_due_date", before: "2099-03-01", after: "2099-12-24" }],
    });
    expect(JSON.stringify(shown.lineage)).toContain("vendor_portal");
    expect((await custody.actions.show(earlier.plan)).status).toBe("applied");
    expect(await planner.act(due("2099-12-25"))).toMatchObject({ ok: false, status: "refused" });
    expect((await custody.incidents.undoActions(incident.id)).undone).toEqual([]);
    expect(await custody.verify()).toMatchObject({ ok: true });
  });

  test("later steps see earlier ones, and all problems come at once", async () => {
    const { chat, bank } = await withBank(kind);
    const bad = await chat.plan([take(60), take(50), take(-1, { id: "z", colour: 1 })]);
    expect(bad.problems.map(({ step, rule }) => [step, rule])).toEqual([
      [1, "check-failed"],
      [2, "malformed"],
      [2, "invalid"],
      [2, "check-failed"],
    ]);
    const good = await chat.plan([{ op: "open", input: { id: "b" } }, take(4, { id: "b" })]);
    expect([good.status, await bank.balance("b")]).toEqual(["ready", undefined]);
    expect((await good.apply()).results).toEqual([null, { left: 6 }]);
  });

  test("checks run again when applying, and a late failure takes back the earlier steps", async () => {
    const { chat, bank } = await withBank(kind);
    const refused = await chat.plan([take(10), take(80)]);
    const failed = await chat.plan([take(10), { op: "open", input: { id: "a" } }]);
    await bank.query("UPDATE accounts SET balance = 50");
    expect(await refused.apply()).toMatchObject({ status: "refused", problems: [{ step: 1, message: "Too little." }] });
    expect((await failed.apply()).status).toBe("failed");
    expect([await bank.balance(), await bank.query("SELECT * FROM custody_receipts")]).toEqual([50, []]);
  });

  test("rival plans cannot both pass a check that only one should", async () => {
    const { chat, bank } = await withBank(kind);
    const plans = await Promise.all([1, 2, 3, 4, 5, 6].map((n) => chat.plan([take(30, { note: `${n}` })])));
    const statuses = (await Promise.all(plans.map((plan) => plan.apply()))).map(({ status }) => status);
    expect([statuses.sort().join(), await bank.balance()]).toEqual([
      "applied,applied,applied,refused,refused,refused",
      10,
    ]);
  });

  test("a repeat gets the first result, and a new turn, run or conversation is a new request", async () => {
    const { custody, chat, bank } = await withBank(kind);
    const answers = await Promise.all([1, 2, 3, 4].map(() => chat.act(take(10))));
    expect(answers.map(({ result }) => result)).toEqual(Array(4).fill({ left: 90 }));
    await chat.witness({ kind: "user", text: "Again." });
    await chat.act(take(10));
    await chat.act(take(10), { run: "retry-proof" });
    await custody.conversation({ ...CHAT, id: "c-2" }).act(take(10));
    expect(await bank.balance()).toBe(60);
    // The first result stands even though the checks would now fail, and a refusal is judged afresh.
    await chat.act(take(60));
    expect(await chat.act(take(60))).toMatchObject({ ok: true, result: { left: 0 } });
    expect((await chat.act(take(5))).ok).toBe(false);
    await bank.query("UPDATE accounts SET balance = 5");
    expect((await chat.act(take(5))).ok).toBe(true);
  });

  test("host code acts for a person through the same checks and audit", async () => {
    const { custody, bank } = await withBank(kind);
    const run = async (user, more = {}) =>
      (await custody.actions.plan([take(10)], { scope: "acme", user, ...more })).apply();
    expect((await run("u-2")).problems).toMatchObject([{ message: "Not yours." }]);
    for (const more of [{}, {}, { run: "click-1" }, { run: "click-1" }]) await run("u-1", more);
    expect(await bank.balance()).toBe(70);
    const page = await custody.actions.list({ user: "u-1", op: "withdraw", status: "applied", limit: 2 });
    expect(page.items).toMatchObject([{ conversation: null, steps: [{ before: 80 }] }, { steps: [{ before: 90 }] }]);
    expect((await custody.actions.list({ user: "u-1", after: page.next })).items).toHaveLength(1);
    expect((await custody.actions.list({ op: "with" })).items).toEqual([]);
  });

  test("undo is refused once the data has changed, and happens once", async () => {
    const { custody, chat, bank } = await withBank(kind);
    const [first, second] = [await chat.act(take(10)), await chat.act(take(20))];
    const undo = ({ plan }) => custody.actions.undo(plan, { reason: "a mistake" });
    expect(await undo(first)).toMatchObject({ status: "refused", problems: [{ rule: "changed-since" }] });
    const [a, b] = await Promise.all([undo(second), undo(second)]);
    expect([a.status, b.status, b.id, await bank.balance()]).toEqual(["applied", "applied", a.id, 90]);
    await expect(undo({ plan: a.id })).rejects.toMatchObject({ code: "conflict" });
    expect([(await undo(first)).status, await bank.balance()]).toEqual(["applied", 100]);
    expect(await chat.act(take(10))).toMatchObject({ ok: false, status: "undone" });
    expect(await custody.verify()).toMatchObject({ ok: true });
  });

  test("an incident's plans are undone in the reverse of the order applied, and the rest are reported", async () => {
    const { custody, chat, bank } = await withBank(kind);
    const [late, early, never] = [
      await chat.plan([take(1)]),
      await chat.plan([take(2), take(3)]),
      await chat.plan([take(4)]),
    ];
    await early.apply();
    await late.apply();
    const opened = await chat.act({ op: "open", input: { id: "b" } });
    const { id } = await custody.revoke({ conversation: CHAT.id, reason: "hijacked" });
    expect(await custody.incidents.undoActions(id)).toMatchObject({
      undone: [{ id: late.id }, { id: early.id }],
      failed: [{ id: opened.plan, reason: expect.stringContaining("open has no undo") }],
      skipped: [{ id: never.id, status: "refused" }],
    });
    expect(await bank.balance()).toBe(100);
  });

  test("no call reaches a plan outside the caller's scopes", async () => {
    const { chat, store, bank } = await withBank(kind);
    const { id } = await chat.plan([take(1)]);
    const engine = await openEngine(store);
    const call = engine.as({ actor: "other", scopes: ["acme/sales-eu"] });
    const { actions, review, conversation, close } = custodyOver(call, engine.close, bank);
    const reason = "because";
    for (const attempt of [
      () => actions.show(id),
      () => actions.resume(id),
      () => actions.undo(id, { reason }),
      () => actions.settle(id, { status: "failed", reason }),
      () => review.show(id),
      () => review.reject({ ids: [id], reason }),
      () => call("actions.intent", { id, lease: 1 }),
      () => call("actions.outcome", { id, status: "failed" }),
      () => call("actions.undo", { id, reason, lease: 1 }),
    ])
      await expect(attempt()).rejects.toMatchObject({ code: "not-found" });
    await expect(conversation(CHAT).plan([take(1)])).rejects.toMatchObject({ code: "forbidden" });
    await expect(actions.plan([take(1)], { scope: "acme" })).rejects.toMatchObject({ code: "forbidden" });
    expect((await actions.list()).items).toEqual([]);
    await close();
  });
});
