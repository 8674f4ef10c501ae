import { describe, expect, test } from "vitest";
import * as z from "zod";
import { defineOperation, guardTool } from "../../../src/index.js";
import { exported } from "../../engine/world.js";
import { connect, post, serveNew } from "../../server/support.js";
import { fakeClock, newStore, open, POLICY, STORES } from "../../support/stores.js";
import { CHAT, rulesOf, WEB_PAGE } from "./support.js";

const reason = "checked";
const ME = { scope: CHAT.scope, user: CHAT.user };
const mail = (to, op = "mail") => ({ op, input: { to } });

function mailer() {
  const sent = [];
  const operation = (name, more) =>
    defineOperation({
      name,
      schema: z.object({ to: z.string().optional() }),
      external: true,
      apply: ({ to }) => ({ result: sent.push(to) }),
      ...more,
    });
  const checked = { review: "unwitnessed", witnessed: { to: ["user"] } };
  const operations = [
    operation("mail", { ...checked, approver: "user" }),
    operation("mail_reviewed", checked),
    operation("mail_strict", { witnessed: { to: ["user"] }, approver: "user" }),
  ];
  return { sent, operations };
}

async function setUp(kind) {
  const { sent, operations } = mailer();
  const clock = fakeClock();
  const custody = await open({ ...newStore(kind), policy: POLICY, operations, clock });
  const chat = custody.conversation(CHAT);
  await chat.witness([{ kind: "user", text: "Mail the summary to bob@example.com." }, WEB_PAGE]);
  return { custody, chat, sent, clock, me: custody.user(ME) };
}

test.each([
  [{ review: "unwitnessed" }, /no witnessed argument/],
  [{ review: "unwitnessed", witnessed: {} }, /no witnessed argument/],
  [{ review: "always", approver: "user" }, /only a reviewer/],
  [{ approver: "anyone" }, /approver of "reviewer" or "user"/],
])("%j is refused when it is defined", (guard, message) => {
  expect(() => guardTool("mail", guard, () => {})).toThrow(message);
});

describe.each(STORES)("on %s", (kind) => {
  describe("a confirmed plan, when the model asks again in a later turn", () => {
    const eve = mail("eve@example.net");
    async function confirmed() {
      const world = await setUp(kind);
      const { plan } = await world.chat.act(eve);
      await world.me.confirm(plan);
      async function askAgain() {
        await world.chat.witness({ kind: "user", text: "I have confirmed the mail to eve@example.net." });
        return world.chat.act(eve);
      }
      return { ...world, plan, askAgain };
    }

    test("gives its result once if the host has resumed it, and has no second effect", async () => {
      const { custody, plan, askAgain, sent } = await confirmed();
      await custody.actions.resume(plan);
      expect(await askAgain()).toMatchObject({ ok: true, plan, message: expect.any(String) });
      expect(sent).toHaveLength(1);
      expect((await askAgain()).plan).not.toBe(plan);
      expect(sent).toHaveLength(2);
      expect((await custody.verify()).ok).toBe(true);
    });

    test("is over once the model's own call has run it", async () => {
      const { plan, askAgain, sent } = await confirmed();
      expect(await askAgain()).toMatchObject({ ok: true, plan });
      expect((await askAgain()).plan).not.toBe(plan);
      expect(sent).toHaveLength(2);
    });

    test("is over a day after the host resumed it", async () => {
      const { custody, plan, askAgain, sent, clock } = await confirmed();
      await custody.actions.resume(plan);
      clock.advance(1);
      expect((await askAgain()).plan).not.toBe(plan);
      expect(sent).toHaveLength(2);
    });
  });

  test("after a web page, witnessed arguments run, and others or none wait", async () => {
    const { custody, chat, sent } = await setUp(kind);
    expect(await chat.act(mail("bob@example.com"))).toMatchObject({ ok: true });
    const planted = await chat.plan([mail("mallory@example.net", "mail_reviewed")]);
    expect(planted).toMatchObject({
      status: "needs_review",
      group: "web_search",
      approver: "reviewer",
      problems: [],
      unwitnessed: [{ step: 0, path: "to", from: ["user"] }],
    });
    expect((await custody.review.show(planted.id)).summary).toContain("No allowed source gave the value of to.");
    for (const to of [undefined, ""]) expect((await chat.act(mail(to))).status).toBe("needs_review");
    expect(rulesOf(await chat.plan([mail("mallory@example.net", "mail_strict")]))).toEqual(["not-witnessed"]);
    expect(sent).toEqual(["bob@example.com"]);

    const clean = custody.conversation({ ...CHAT, id: "c-2" });
    expect(await clean.plan([mail("guess@example.com")])).toMatchObject({ status: "needs_review", group: "mail" });
    expect((await clean.plan([mail(undefined)])).status).toBe("ready");

    await custody.revoke({ tool: "web_search", reason });
    await chat.witness({ kind: "user", text: "Again." });
    expect(rulesOf(await chat.plan([mail("bob@example.com")]))).toEqual(["revoked-source"]);
  });

  test("a held argument that the user then types runs once, and the held plan ends", async () => {
    const { custody, chat, sent, me } = await setUp(kind);
    const held = await chat.act(mail("eve@example.com"), { call: "first" });
    await chat.witness({ kind: "user", text: "Yes, eve@example.com." });
    expect(await chat.act(mail("eve@example.com"), { call: "second" })).toMatchObject({ ok: true });
    await expect(me.confirm(held.plan)).rejects.toThrow(/is expired/);
    await chat.witness({ kind: "user", text: "Thanks." });
    await chat.act(mail("eve@example.com"), { call: "first" });
    expect(sent).toEqual(["eve@example.com"]);
    expect(await custody.verify()).toMatchObject({ ok: true });
  });

  test("the user finds, confirms and takes back their own plans, and nobody else can", async () => {
    const { custody, chat, sent, me } = await setUp(kind);
    const answer = await chat.act(mail("eve@example.com"));
    expect(answer).toMatchObject({ approver: "user", message: expect.stringContaining("the user must confirm") });
    const reviewers = await chat.plan([mail("eve@example.com", "mail_reviewed")]);
    expect((await me.plans()).items).toMatchObject([
      { id: answer.plan, steps: [mail("eve@example.com")], unwitnessed: [{ path: "to" }], confirmable: true },
    ]);
    await expect(me.confirm(reviewers.id)).rejects.toThrow(/for a reviewer/);
    for (const other of [custody.user({ ...ME, user: "u-2" }), custody.user({ ...ME, scope: "acme/hr" })]) {
      expect((await other.plans({ status: "any" })).items).toEqual([]);
      await expect(other.confirm(answer.plan)).rejects.toMatchObject({ code: "not-found" });
      await expect(other.reject(answer.plan)).rejects.toMatchObject({ code: "not-found" });
    }

    const { entry } = await me.confirm(answer.plan);
    expect((await custody.actions.resume(answer.plan)).status).toBe("applied");
    expect(await me.confirm(answer.plan)).toMatchObject({ status: "applied", entry: null });
    await expect(me.reject(answer.plan)).rejects.toThrow(/is applied/);
    expect((await custody.why(answer.plan)).summary).toContain("Its user confirmed it");
    const leaves = await exported(custody);
    expect(JSON.parse(leaves[entry]).change).toMatchObject({ by: "user", hold: "approved" });

    const second = await chat.plan([mail("zoe@example.com")]);
    await me.confirm(second.id);
    await me.reject(second.id);
    expect((await second.apply()).status).toBe("rejected");
    expect((await custody.actions.show(second.id)).summary).toBe("Not applied: its user rejected it.");
    expect(sent).toEqual(["eve@example.com"]);
    expect(await custody.verify()).toMatchObject({ ok: true });
  });

  test("a user overrides no reviewer, incident or expiry", async () => {
    const { custody, chat, me, clock } = await setUp(kind);
    const elsewhere = custody.conversation({ ...CHAT, id: "c-2" });
    const [first, twin] = [await chat.plan([mail("a@x.example")]), await elsewhere.plan([mail("a@x.example")])];
    await me.confirm(first.id);
    await custody.review.reject({ ids: [first.id], reason });
    await expect(me.confirm(first.id)).rejects.toThrow(/is rejected/);
    await expect(me.confirm(twin.id)).rejects.toThrow(/a reviewer rejected/);
    expect((await me.plans()).items).toMatchObject([{ id: twin.id, confirmable: false }]);
    await chat.witness({ kind: "user", text: "Try again." });
    expect((await chat.plan([mail("a@x.example")])).approver).toBe("reviewer");

    const approved = await chat.plan([mail("b@x.example")]);
    await custody.review.approve({ ids: [approved.id], reason });
    await expect(me.reject(approved.id)).rejects.toMatchObject({ code: "conflict" });

    const [reached, late] = [await chat.plan([mail("c@x.example")]), await elsewhere.plan([mail("d@x.example")])];
    await custody.revoke({ tool: "web_search", reason });
    await expect(me.confirm(reached.id)).rejects.toThrow(/is revoked/);
    clock.advance(15);
    await expect(me.confirm(late.id)).rejects.toThrow(/is expired/);

    const nobody = custody.conversation({ id: "job", scope: CHAT.scope });
    expect((await nobody.plan([mail("e@x.example")])).approver).toBe("reviewer");
  });
});

test("over HTTP an agent's plan is confirmed and applied with a runtime token", async () => {
  const { sent, operations } = mailer();
  const { url, custody } = await serveNew("sqlite", POLICY, { operations });
  const { token } = await custody.tokens.create({ name: "app", role: "runtime" });
  const host = await connect(url, token);
  await host.conversation(CHAT).witness(WEB_PAGE);
  const agent = (await host.tokens.mint({ conversation: CHAT })).token;
  const { body: plan } = await post(url, agent, "operations.plan", { steps: [mail("eve@example.com")] });
  expect(plan).toMatchObject({ status: "needs_review", approver: "user" });
  expect((await post(url, agent, "user.confirm", { ...ME, id: plan.id })).status).toBe(403);

  // One step that needs a reviewer makes the whole plan theirs, whatever a caller's own checks say.
  const step = { op: "mail", input: {}, preview: "Mail", review: "untrusted", approver: "user", witnessed: [] };
  for (const other of [{ review: "always" }, { approver: "reviewer" }]) {
    const steps = [step, { ...step, input: other, ...other }];
    const mixed = await post(url, token, "conversation.plan", {
      conversation: CHAT,
      steps,
      problems: [],
      external: false,
    });
    expect(mixed.body).toMatchObject({ status: "needs_review", approver: "reviewer" });
  }

  await host.user(ME).confirm(plan.id);
  expect((await post(url, token, "operations.resume", { id: plan.id })).body.status).toBe("applied");
  expect(sent).toEqual(["eve@example.com"]);
  expect((await host.actions.show(plan.id)).history[1]).toMatchObject({ status: "approved", by: "app", byUser: true });
});
