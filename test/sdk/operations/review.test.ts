import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { fakeClock, POLICY, STORES, tamper } from "../../support/stores.js";
import { CHAT, rulesOf, take, WEB_PAGE, withBank } from "./support.js";

const reason = "checked with the customer";

describe.each(STORES)("on %s", (kind) => {
  test("an untrusted plan shares the queue, even in observe mode, and its approval is used once", async () => {
    const { custody, chat, bank, reopen } = await withBank(kind, { policy: { ...POLICY, mode: "observe" } });
    await chat.witness(WEB_PAGE);
    const plan = await chat.plan([take(10)]);
    expect((await plan.apply()).status).toBe("needs_review");
    expect(await custody.review.groups()).toMatchObject([{ source: "web_search", count: 1, plans: 1 }]);
    expect((await custody.status()).queue.waiting).toBe(1);
    expect((await custody.review.list({ source: "web_search" })).items).toMatchObject([
      { id: plan.id, plan: { digest: plan.digest } },
    ]);
    const [{ id: event }] = (await custody.review.show(plan.id)).evidence;
    expect((await custody.review.read(plan.id, { event })).text).toBe(WEB_PAGE.result);
    expect((await custody.review.approve({ source: "web_search", reason })).decided).toBe(0);
    expect((await custody.review.approve({ ids: [plan.id], reason })).decided).toBe(1);
    const other = await reopen();
    const outcomes = await Promise.all([other.actions.resume(plan.id), plan.apply()]);
    expect([outcomes.map(({ results }) => results), await bank.balance()]).toEqual([
      [[{ left: 90 }], [{ left: 90 }]],
      90,
    ]);
    await chat.witness({ kind: "user", text: "Again. A person approved it." });
    expect([(await chat.act(take(10))).plan, await bank.balance()]).toEqual([plan.id, 90]);
    await chat.witness({ kind: "user", text: "And once more." });
    expect((await chat.act(take(10))).status).toBe("needs_review");
    expect(await custody.verify()).toMatchObject({ ok: true });
  });

  test("asking again in a later turn takes up the approved plan, and no other", async () => {
    const { custody, chat, bank } = await withBank(kind);
    await chat.witness(WEB_PAGE);
    const { plan } = await chat.act(take(10));
    await custody.review.approve({ ids: [plan], reason });
    await chat.witness({ kind: "user", text: "Try now." });
    expect((await chat.act(take(11))).status).toBe("needs_review");
    expect([await chat.act(take(10)), await chat.act(take(10))]).toMatchObject([
      { ok: true, plan },
      { ok: true, plan },
    ]);
    expect(await bank.balance()).toBe(90);
  });

  test("memories and plans are paged together, and rejected together", async () => {
    const { custody, chat } = await withBank(kind);
    await chat.witness(WEB_PAGE);
    const ids = [];
    for (const n of [1, 2]) {
      ids.unshift((await chat.plan([take(n)])).id);
      ids.unshift((await chat.remember({ content: `Note ${n}` })).id);
    }
    const first = await custody.review.list({ limit: 3 });
    const rest = await custody.review.list({ after: first.next });
    expect([...first.items, ...rest.items].map(({ id }) => id)).toEqual(ids);
    expect((await custody.review.reject({ source: "web_search", through: ids[1], reason })).decided).toBe(3);
    expect((await chat.act(take(1))).status).toBe("rejected");
    expect(await custody.verify()).toMatchObject({ ok: true });
  });

  test("waiting and approved plans expire", async () => {
    const clock = fakeClock();
    const { custody, chat, bank } = await withBank(kind, { clock });
    await chat.witness(WEB_PAGE);
    const [approved, waiting] = [await chat.plan([take(1)]), await chat.plan([take(2)])];
    await custody.review.approve({ ids: [approved.id], reason });
    clock.advance(10);
    expect([(await approved.apply()).status, await bank.balance()]).toEqual(["expired", 100]);
    expect((await custody.sweep()).expired.quarantine).toBe(1);
    expect((await custody.review.show(waiting.id)).evidence).not.toEqual([]);
    clock.advance(5);
    expect(await custody.review.groups()).toEqual([]);
    await expect(custody.review.approve({ ids: [waiting.id], reason })).rejects.toMatchObject({ code: "conflict" });
    expect((await custody.actions.list({ status: "expired" })).items).toHaveLength(2);
    expect(await custody.verify()).toMatchObject({ ok: true });
  });

  test("a revocation stops a plan that was approved before it, until it is lifted", async () => {
    const { custody, chat, bank } = await withBank(kind);
    await chat.witness(WEB_PAGE);
    const [approved, waiting] = [await chat.plan([take(1)]), await chat.plan([take(2)])];
    await custody.review.approve({ ids: [approved.id], reason });
    const incident = await custody.revoke({ tool: "web_search", reason });
    expect([rulesOf(await approved.apply()), await bank.balance()]).toEqual([["revoked-source"], 100]);
    await expect(custody.review.approve({ ids: [waiting.id], reason })).rejects.toMatchObject({ code: "conflict" });
    expect(await custody.review.groups()).toEqual([]);
    await custody.incidents.lift(incident.id, { reason });
    expect((await approved.apply()).status).toBe("applied");
  });

  test("a plan that is revoked by id stays refused when asked for again, and is the one plan once lifted", async () => {
    const { custody, chat, bank } = await withBank(kind);
    const plan = await chat.plan([take(1)]);
    const incident = await custody.revoke({ id: plan.id, reason });
    expect([(await chat.act(take(1))).status, (await chat.act(take(1))).status]).toEqual(["refused", "refused"]);
    await custody.incidents.lift(incident.id, { reason });
    expect([(await chat.act(take(1))).plan, (await plan.apply()).repeat, await bank.balance()]).toEqual([
      plan.id,
      true,
      99,
    ]);
  });

  test("a process that lacks the operation leaves an approved plan as it is", async () => {
    const { custody, chat, reopen } = await withBank(kind);
    await chat.witness(WEB_PAGE);
    const { id } = await chat.plan([take(1)]);
    await custody.review.approve({ ids: [id], reason });
    const stranger = await reopen({ operations: [] });
    await expect(stranger.actions.resume(id)).rejects.toThrow("needs the operation withdraw");
    expect((await stranger.conversation(CHAT).act(take(1))).status).toBe("approved");
    expect((await custody.actions.resume(id)).status).toBe("applied");
  });

  test("a plan that was edited after its approval does not start", async () => {
    const { custody, chat, store } = await withBank(kind);
    await chat.witness(WEB_PAGE);
    const { id } = await chat.plan([take(1)]);
    await custody.review.approve({ ids: [id], reason });
    await tamper(store, `UPDATE plan SET body = replace(body, '"amount":1', '"amount":99')`);
    await expect(custody.actions.resume(id)).rejects.toMatchObject({ code: "conflict" });
    expect((await custody.verify()).problem.message).toContain(id);
  });

  test.each([
    "UPDATE plan SET state = 'failed'",
    "UPDATE plan SET ending = replace(ending, '100', '999')",
    "UPDATE plan SET body = NULL",
    "DELETE FROM plan",
  ])("verify finds: %s", async (statement) => {
    const { custody, chat, store } = await withBank(kind);
    const { plan } = await chat.act(take(1));
    await tamper(store, statement);
    expect((await custody.verify()).problem.message).toContain(plan);
  });

  test("values are exact for the operation, masked for display, absent from the ledger, and erased", async () => {
    const { custody, chat, store, bank } = await withBank(kind);
    const key = `ghp_${"a1B2".repeat(9)}`;
    const plan = await chat.plan([{ op: "open", input: { id: key } }, take(1, { note: "zebra crossing" })]);
    await custody.actions.resume(plan.id);
    expect(await bank.balance(key)).toBe(10);
    expect(JSON.stringify([plan, await custody.actions.show(plan.id), await custody.actions.list()])).not.toContain(
      key,
    );
    expect(JSON.stringify(await custody.ledger.entries())).not.toMatch(/zebra|ghp_|u-1/);
    const pending = await chat.plan([take(2, { note: "zebra" })]);

    expect((await custody.erase({ user: CHAT.user, reason })).erased.plans).toBe(2);
    expect(JSON.stringify(await tamper(store, "SELECT * FROM plan"))).not.toMatch(/zebra|ghp_/);
    for (const file of kind === "sqlite" ? readdirSync(store.store) : [])
      expect(readFileSync(join(store.store, file)).includes("zebra")).toBe(false);
    expect(await custody.actions.show(plan.id)).toMatchObject({ status: "applied", erased: true, steps: [] });
    expect((await pending.apply()).status).toBe("refused");
    await expect(custody.actions.undo(plan.id, { reason })).rejects.toMatchObject({ code: "conflict" });
    expect(await custody.verify()).toMatchObject({ ok: true });
  });
});
