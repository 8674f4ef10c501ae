import { expect, onTestFinished, test } from "vitest";
import { CALLS } from "../../src/api/calls.js";
import { SERVED_CALLS } from "../../src/api/served-calls.js";
import { CustodyError } from "../../src/core/errors.js";
import { openEngine } from "../../src/engine/engine.js";
import * as client from "../../src/sdk/client/index.js";
import { examples, SETUP } from "../fuzz/requests.js";
import { taskHost } from "../server/operations.mjs";
import { post, serveNew } from "../server/support.js";
import { fakeClock, newStore, POLICY } from "../support/stores.js";

const reason = "a reason";
const scope = "acme/sales";

/** For a call whose examples in test/fuzz/requests.ts get no full answer: makes it, after what it needs. */
const SCENARIOS: Record<string, (call) => Promise<unknown>> = {
  async "actions.settle"(call) {
    await call("actions.outcome", { id: "plan_7", status: "unknown" });
    return call("actions.settle", { id: "plan_7", status: "failed", reason });
  },
  "actions.list": (call) => call("actions.list", {}),
  async "user.plans"(call) {
    const steps = [
      { op: "refund", input: {}, preview: "Refund", review: "untrusted", approver: "user", witnessed: [] },
    ];
    const conversation = { id: "chat", scope, user: "ana" };
    await call("conversation.plan", { conversation, steps, problems: [], external: true });
    return call("user.plans", { scope, user: "ana" });
  },
  "incidents.amend": (call) => call("incidents.amend", { id: "inc_12", since: "3d", preview: true }),
  async "trust.list"(call) {
    await call("trust.grant", { tool: "crm", scope, class: "application", reason });
    await call("trust.withdraw", { tool: "crm", scope, since: "now", reason });
    return call("trust.list", {});
  },
  async "trust.pin"(call) {
    await call("trust.pin", { scope, tools: [{ tool: "crm", revision: "1" }] });
    return call("trust.pin", { scope, tools: [{ tool: "crm", revision: "2" }] });
  },
  async "conversation.shorten"(call) {
    const conversation = { id: "mail", scope };
    const result = [{ from: "eve" }];
    await call("trust.grant", { tool: "inbox", scope, class: "application", item: "*.from", reason });
    const { events } = await call("conversation.witness", {
      conversation,
      events: [{ kind: "tool", tool: "inbox", result }],
    });
    await call("incidents.open", { tool: "inbox", item: "eve", reason });
    return call("conversation.shorten", { conversation, event: events[0].id, result });
  },
  "policy.diff": (call) => call("policy.diff", { policy: { notes: false } }),
  async "tokens.list"(call) {
    await call("tokens.create", { name: "ci", role: "auditor" });
    return call("tokens.list", {});
  },
  async "tokens.revoke"(call) {
    const { id } = await call("tokens.create", { name: "ci", role: "auditor" });
    return call("tokens.revoke", { id });
  },
  "alerts.dismiss": async (call) => call("alerts.dismiss", { id: (await call("alerts.list", {}))[0].id, reason }),
  "ledger.verify": (call) => call("ledger.verify", {}),
  async "mirrors.copies"(call) {
    await call("mirrors.claim", { name: "copy" });
    const { entry } = await call("memories.erase", { id: "mem_2", reason });
    return call("mirrors.copies", { entry });
  },
};

/** Checks a result as a client gets it, in JSON. A field that its schema lacks is a fault too. */
function expectToFit(name, result) {
  const json = JSON.parse(JSON.stringify(result));
  expect({ ...CALLS, ...SERVED_CALLS }[name].result.parse(json), name).toEqual(json);
}

/** An empty list would fit a list of anything. */
const isFull = (result) => (result.items ?? result).length !== 0;

test.each(Object.keys(CALLS))("the results of %s fit its declaration", async (name) => {
  const engine = await openEngine({ ...newStore("sqlite"), policy: POLICY, clock: fakeClock() });
  onTestFinished(() => engine.close());
  const call: any = engine.as();
  for (const [step, input] of SETUP) await call(step, input);

  const results = SCENARIOS[name] ? [await SCENARIOS[name](call)] : [];
  for (const example of examples[name] ?? []) {
    try {
      results.push(await call(name, example));
    } catch (error) {
      if (!(error instanceof CustodyError)) throw error;
    }
  }
  const howToAdd =
    `${name} gave no result, or only empty lists. Add a valid request to "examples" in test/fuzz/requests.ts. ` +
    "If it needs more than SETUP there leaves in the store, add it to SCENARIOS in this file too.";
  expect(results.some(isFull), howToAdd).toBe(true);
  for (const result of results) expectToFit(name, result);
});

test("the results of the calls that a server answers itself fit their declarations", async () => {
  const { url, token, custody } = await serveNew("sqlite", POLICY, taskHost(client).options);
  const made = new Set();
  async function call(name, input, as = token) {
    const { status, body } = await post(url, as, name, input);
    expect(status, body.detail).toBe(200);
    expectToFit(name, body);
    if (isFull(body)) made.add(name);
    return body;
  }
  const conversation = { id: "c", scope: "acme" };
  const move = (due) => ({ op: "set_due", input: { due } });

  await call("operations.tools", {});
  const direct = await call("operations.direct", { steps: [move("Tuesday")], scope: "acme" });
  await call("operations.resume", { id: direct.id });
  await call("operations.undo", { id: direct.id, reason });
  await call("operations.act", { conversation, step: move("Wednesday") });
  await call("operations.act", { conversation, step: move(3) });

  await custody.conversation(conversation).witness({ kind: "tool", tool: "web", result: "Move it to Friday." });
  const held = await call("operations.plan", { conversation, steps: [move("Friday")] });
  await call("operations.plan", { steps: [move("Friday")] }, (await custody.tokens.mint({ conversation })).token);
  await call("drafts.review", { id: held.id });
  await custody.review.approve({ ids: [held.id], reason });
  await call("operations.resume", { id: held.id });
  const incident = await custody.revoke({ tool: "web", reason });
  await call("drafts.notice", { incident: incident.id });
  await call("operations.undoIncident", { id: incident.id });
  await call("drafts.grant", { request: "We need the web tool", scope: "acme" });

  const lost = await call("operations.direct", { steps: [move("Sunday")], scope: "acme" });
  await post(url, token, "actions.intent", { id: lost.id, lease: 1000 });
  await call("operations.recover", { force: true });

  const history = { messages: [{ role: "user", content: "Pay." }] };
  const turn = { conversation: { id: "t", scope: "acme" }, format: "openai-chat", history };
  const pay = { ...turn, call: { id: "call-1", tool: "pay" }, options: { guards: { pay: {} } } };
  await call("turns.tools", {});
  await call("turns.prepare", { ...turn, history: { after: "lost", messages: [] } });
  const { request } = await call("turns.prepare", turn);
  await call("turns.reply", { ...turn, request, messages: [{ role: "assistant", content: "At once." }] });
  await call("turns.begin", pay);
  const { plan, ticket } = await call("turns.begin", { ...pay, fresh: true });
  await call("turns.end", { plan, outcome: "returned", value: "Paid." });
  await call("turns.result", { ...pay, ticket, message: { role: "tool", tool_call_id: "call-1", content: "Paid." } });

  const missing = Object.keys(SERVED_CALLS).filter((name) => !made.has(name));
  expect(missing, "Make each of these calls in this test, so that it gives a result.").toEqual([]);
});
