import { describe, expect, test } from "vitest";
import * as z from "zod";
import { defineOperation } from "../../../src/index.js";
import { fakeClock, STORES } from "../../support/stores.js";
import { CHAT, rulesOf, take, WEB_PAGE, withBank } from "./support.js";

const reason = "checked";

/** A bank whose previews say what the balance will be, in a conversation that has read a web page. */
async function withPreviews(kind, options?) {
  const { bank, reopen } = await withBank(kind, options);
  const [withdraw] = bank.operations;
  const line = ({ amount }, balance) => `${balance} -> ${balance - amount}`;
  function preview(input, context) {
    const balance = withdraw.current(input, context);
    return balance instanceof Promise ? balance.then((value) => line(input, value)) : line(input, balance);
  }
  const custody = await reopen({ operations: [{ ...withdraw, preview, approver: "user" }] });
  const chat = custody.conversation(CHAT);
  await chat.witness(WEB_PAGE);
  return { bank, custody, chat };
}

describe.each(STORES)("on %s", (kind) => {
  test("a plan whose preview has changed is shown again before it is applied", async () => {
    const { bank, custody, chat } = await withPreviews(kind);
    const { id } = await chat.plan([take(10), take(5)]);
    const first = await custody.review.show(id);
    await bank.query("UPDATE accounts SET balance = 50");
    await custody.review.approve({ ids: [id], version: first.version, reason });
    const outcome = await custody.actions.resume(id);
    expect([outcome.status, rulesOf(outcome), await bank.balance()]).toEqual(["needs_review", ["changed-since"], 50]);

    const [item] = (await custody.review.list()).items;
    expect(item).toMatchObject({ id, review: "pending", content: "50 -> 40\n40 -> 35" });
    expect(item.plan.earlierPreview).toBe("100 -> 90\n90 -> 85");
    await expect(custody.review.approve({ ids: [id], version: first.version, reason: "again" })).rejects.toThrow(
      "preview",
    );
    await custody.review.approve({ ids: [id], version: item.version, reason });
    expect([await custody.actions.resume(id), await bank.balance()]).toMatchObject([
      { status: "applied", repeat: false },
      35,
    ]);
    expect(await custody.actions.show(id)).toMatchObject({ preview: item.content, problems: [] });
    expect(await custody.verify()).toMatchObject({ ok: true });
  });

  test("a model that asks again does not get past a changed preview", async () => {
    const { bank, custody, chat } = await withPreviews(kind);
    const { plan } = await chat.act(take(10));
    await custody.review.approve({ ids: [plan], reason });
    await bank.query("UPDATE accounts SET balance = 50");
    expect([await chat.act(take(10)), await bank.balance()]).toMatchObject([{ plan, status: "needs_review" }, 50]);
  });

  test("nor does a user's second click", async () => {
    const { bank, custody, chat } = await withPreviews(kind);
    const me = custody.user({ scope: CHAT.scope, user: CHAT.user });
    const { id } = await chat.plan([take(10)]);
    await bank.query("UPDATE accounts SET balance = 50");
    await me.confirm(id);
    expect(await custody.actions.resume(id)).toMatchObject({ status: "needs_review", approver: "user" });
    await expect(me.confirm(id)).rejects.toMatchObject({ code: "conflict" });
    const [{ preview, version }] = (await me.plans()).items;
    await me.confirm(id, { version });
    expect([preview, (await custody.actions.resume(id)).status]).toEqual(["50 -> 40", "applied"]);
  });

  test("approved plans that came to nothing are listed", async () => {
    const clock = fakeClock();
    const { bank, custody, chat } = await withPreviews(kind, { clock });
    const plans = [];
    for (const amount of [1, 2, 3, 4]) plans.push((await chat.plan([take(amount)])).id);
    await custody.review.approve({ ids: plans.slice(0, 3), reason });
    await custody.actions.resume(plans[0]);
    await bank.query("UPDATE accounts SET balance = 0");
    await custody.actions.resume(plans[1]);
    clock.advance(20);
    expect((await custody.actions.list({ failedAfterApproval: true })).items).toMatchObject([
      { id: plans[2], status: "expired" },
      { id: plans[1], status: "refused" },
    ]);
  });
});

test("an outside call waits for a changed preview, whose private text is neither kept nor a change", async () => {
  const sent: string[] = [];
  let address = "Lisbon";
  const ship = defineOperation({
    name: "ship",
    schema: z.object({ order: z.int() }),
    external: true,
    review: "always",
    preview: () => `Ship <private>insulin</private> to ${address}`,
    apply: () => ({ result: sent.push(address) }),
  });
  const { custody, chat } = await withBank("sqlite", { operations: [ship] });
  const { id } = await chat.plan([{ op: "ship", input: { order: 1 } }]);
  address = "Porto";
  await custody.review.approve({ ids: [id], reason });
  expect([(await custody.actions.resume(id)).status, sent]).toEqual(["needs_review", []]);
  expect((await custody.actions.show(id)).preview).toBe("Ship [private] to Porto");
  await custody.review.approve({ ids: [id], reason });
  expect([(await custody.actions.resume(id)).status, sent]).toEqual(["applied", ["Porto"]]);
});
