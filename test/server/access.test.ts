import { describe, expect, test } from "vitest";
import { CALLS } from "../../src/api/calls.js";
import * as client from "../../src/sdk/client/index.js";
import { fakeClock, POLICY, STORES } from "../support/stores.js";
import { taskHost } from "./operations.mjs";
import { connect, get, post, serve, serveNew } from "./support.js";

const ROLES = ["admin", "auditor", "reviewer", "runtime", "agent"];
const SECRET = /zanzibar/i;
const conversation = { id: "zanzibar-chat", scope: "acme", user: "zanzibar-user", agent: "zanzibar-agent" };
const MIRROR = "acme-index";
const reason = "checked";
const scope = "acme";
const owner = { scope, user: conversation.user };
const steps = [{ op: "set_due", input: { due: "Friday" } }];
const turn = { conversation, format: "openai-chat", history: { messages: [] } };
const checked = { steps: [], problems: [], external: false, request: "Move it." };

/** What the `acme` tenant has stored. All of its text holds the one word that no other tenant may see. */
async function seed(custody) {
  const tool = "zanzibar_feed";
  await custody.trust.grant({ tool, scope, class: "application", reason: "zanzibar contract" });
  await custody.trust.pin({ scope, tools: [{ tool, revision: "1" }] });
  await custody.trust.pin({ scope, tools: [{ tool, revision: "2" }] });
  const chat = custody.conversation(conversation);
  await chat.witness({ kind: "tool", tool, result: "Zanzibar ships in May." });
  const memory = (await chat.remember({ content: "Zanzibar ships in May." })).id;
  const plan = (await chat.plan([{ op: "set_due", input: { due: "zanzibar day" } }])).id;
  await chat.witness({ kind: "tool", tool: "zanzibar_web", result: "Zanzibar is approved." });
  const held = (await chat.remember({ content: "Zanzibar is approved." })).id;
  const event = (await custody.review.show(held)).evidence[0].id;
  await chat.remember({ content: "Zanzibar is approved.", claimedAuthority: "security-policy" });
  const incident = (await custody.revoke({ tool: "zanzibar_old", scope, reason: "zanzibar breach" })).id;
  const token = (await custody.tokens.create({ name: "zanzibar-key", role: "runtime", scopes: [scope] })).id;
  await custody.conversation({ ...conversation, learn: true }).witness({ kind: "user", text: "I like zanzibar." });
  const alert = (await custody.alerts.list())[0].id;
  return { memory, plan, held, event, incident, alert, token };
}

/** For each route: the roles besides admin, written apart from the server's table, and a request about `acme`. */
const expectations = ({
  memory,
  plan,
  held,
  alert,
  event,
  incident,
  token,
  lease,
}: any = {}): Record<string, [string, object]> => ({
  "conversation.witness": ["runtime", { conversation, events: [{ kind: "user", text: "Hello." }] }],
  "conversation.known": ["runtime", { conversation, event: { kind: "user", text: "Hello.", id: "m-1" } }],
  "conversation.reset": ["runtime", { conversation }],
  "conversation.shorten": ["runtime", { conversation, event, result: [] }],
  "conversation.context": ["runtime", { conversation }],
  "conversation.recalled": ["runtime", { conversation }],
  "conversation.remember": ["runtime agent", { conversation, proposal: { content: "Hello." } }],
  "conversation.recall": ["runtime agent", { conversation, query: "ships" }],
  "conversation.why": ["runtime agent", { conversation, id: memory }],
  "conversation.import": ["runtime", { conversation, steps: [] }],
  "conversation.citations": ["runtime agent", { conversation, ids: [memory] }],
  "conversation.plan": ["runtime", { conversation, ...checked }],
  "actions.plan": ["runtime", { scope, ...checked }],
  "actions.load": ["runtime", { id: plan }],
  "actions.intent": ["runtime", { id: plan, lease: 1000 }],
  "actions.outcome": ["runtime", { id: plan, status: "failed" }],
  "actions.undo": ["runtime", { id: plan, reason, lease: 1000 }],
  "actions.settle": ["", { id: plan, status: "failed", reason }],
  "actions.list": ["runtime reviewer auditor", { scope }],
  "actions.show": ["runtime reviewer auditor", { id: plan }],
  "operations.tools": ["runtime agent reviewer auditor", {}],
  "operations.plan": ["runtime agent", { conversation, steps }],
  "operations.act": ["runtime", { conversation, step: steps[0] }],
  "operations.direct": ["runtime", { scope, steps }],
  "operations.resume": ["runtime reviewer", { id: plan }],
  "operations.undo": ["runtime", { id: plan, reason }],
  "operations.undoIncident": ["", { id: incident }],
  "operations.recover": ["", {}],
  "turns.tools": ["runtime", {}],
  "turns.prepare": ["runtime", turn],
  "turns.reply": ["runtime", { ...turn, messages: [{ role: "assistant", content: "Hello." }] }],
  "turns.begin": ["runtime", { ...turn, call: { tool: "recall", args: { query: "ships" } }, fresh: true }],
  "turns.end": ["runtime", { plan, outcome: "failed" }],
  "turns.result": ["runtime", { ...turn, call: { tool: "web" }, message: { role: "tool", content: "Hello." } }],
  "memories.recall": ["runtime auditor", { scope, user: conversation.user, query: "ships" }],
  "memories.list": ["auditor", { scope }],
  "memories.why": ["reviewer auditor", { id: memory }],
  "memories.erase": ["", { id: memory, reason }],
  "user.list": ["runtime", owner],
  "user.add": ["runtime", { ...owner, content: "Hello." }],
  "user.correct": ["runtime", { ...owner, id: memory, content: "Hello." }],
  "user.forget": ["runtime", { ...owner, id: memory }],
  "user.plans": ["runtime", owner],
  "user.confirm": ["runtime", { ...owner, id: held }],
  "user.reject": ["runtime", { ...owner, id: held }],
  "user.export": ["runtime", owner],
  "user.erase": ["runtime", owner],
  "incidents.preview": ["auditor", { id: memory }],
  "incidents.open": ["", { id: memory, reason }],
  "incidents.list": ["auditor", {}],
  "incidents.show": ["auditor", { id: incident }],
  "incidents.amend": ["", { id: incident, since: "1d", reason }],
  "incidents.lift": ["", { id: incident, reason }],
  "incidents.activity": ["auditor", { id: memory }],
  "incidents.graph": ["auditor", { incident }],
  "incidents.records": ["auditor", { incident, count: "revoked" }],
  "trust.list": ["reviewer auditor", { scope }],
  "trust.grant": ["", { tool: "web", scope, class: "application", reason }],
  "trust.withdraw": ["", { tool: "web", scope, since: "always", reason }],
  "trust.pin": ["runtime", { scope, tools: [] }],
  "policy.authorities": ["runtime agent reviewer auditor", {}],
  "policy.current": ["runtime reviewer auditor", {}],
  "policy.apply": ["", { policy: {} }],
  "policy.check": ["auditor", { policy: {} }],
  "policy.diff": ["auditor", { policy: {} }],
  "review.groups": ["reviewer auditor", { scope }],
  "review.list": ["reviewer auditor", { scope }],
  "review.show": ["reviewer auditor", { id: held }],
  "review.read": ["reviewer auditor", { id: held, event }],
  "review.approve": ["reviewer", { ids: [held], reason }],
  "review.reject": ["reviewer", { ids: [held], reason }],
  "drafts.review": ["reviewer auditor", { id: held }],
  "drafts.grant": ["reviewer auditor", { request: "we need the feed tool", scope }],
  "drafts.notice": ["auditor", { incident }],
  "tokens.create": ["", { name: "mine", role: "admin", scopes: [scope] }],
  "tokens.mint": ["runtime", { conversation }],
  "tokens.list": ["auditor", {}],
  "tokens.revoke": ["", { id: token }],
  "ledger.verify": ["auditor", {}],
  "ledger.checkpoint": ["auditor", {}],
  "ledger.entries": ["auditor", {}],
  "ledger.report": ["auditor", {}],
  "ledger.prove": ["auditor", { entry: 0 }],
  "store.status": ["reviewer auditor", { scope }],
  "alerts.list": ["reviewer auditor", { scope }],
  "alerts.dismiss": ["", { id: alert, reason }],
  "store.sweep": ["", {}],
  "conversation.learn": ["runtime", { conversation }],
  "learning.run": ["runtime", { scope }],
  "learning.pending": ["runtime", { scope }],
  "learning.queue": ["runtime", { conversation }],
  "learning.claim": ["runtime", { scope, timeout: 1000 }],
  "learning.renew": ["runtime", { lease, timeout: 1000 }],
  "learning.check": ["runtime", { lease, facts: [], forget: [] }],
  "learning.submit": ["runtime", { lease, facts: [], forget: [], unclear: [], refused: 0 }],
  "learning.release": ["runtime", { lease }],
  "mirrors.attach": ["runtime", { name: "copy", scopes: [scope] }],
  "mirrors.claim": ["runtime", { name: MIRROR }],
  "mirrors.settle": ["runtime", { name: MIRROR, lease: "x", outcomes: [{ id: memory, result: "deleted" }] }],
  "mirrors.shelves": ["runtime auditor", { scope }],
  "mirrors.recall": ["runtime", { conversation, query: "ships", found: [[memory]] }],
  "mirrors.peek": ["runtime auditor", { scope, user: conversation.user, query: "ships", found: [[memory]] }],
  "mirrors.copies": ["auditor", { entry: 0 }],
  "mirrors.sync": ["runtime", {}],
  "mirrors.forget": ["", { name: MIRROR, reason }],
});

/** These name nothing of `acme`'s, so another tenant gets an answer about what is its own. */
const ANSWERED = [
  ...[
    "operations.tools",
    "turns.tools",
    "operations.recover",
    "incidents.list",
    "policy.current",
    "policy.authorities",
    "drafts.grant",
  ],
  ...["tokens.list", "ledger.checkpoint", "ledger.entries", "ledger.report", "mirrors.sync"],
];

async function tokensIn(custody, scope): Promise<Record<string, string>> {
  const make = (role) =>
    role === "agent"
      ? custody.tokens.mint({ conversation: { id: "own", scope } })
      : custody.tokens.create({ name: role, role, scopes: [scope] });
  return Object.fromEntries(await Promise.all(ROLES.map(async (role) => [role, (await make(role)).token])));
}

const serveTasks = (kind) => serveNew(kind, POLICY, taskHost(client).options);

test("every route has an expectation here, and every call a route", async () => {
  const { url } = await serveTasks("sqlite");
  const { paths } = (await (await get(url, "/openapi.json")).json()) as any;
  const routed = Object.values<any>(paths).flatMap((path) => path.post?.operationId ?? []);
  expect(routed.sort()).toEqual(Object.keys(expectations()).sort());
  expect(routed).toEqual(expect.arrayContaining(Object.keys(CALLS)));
});

test("every route admits its roles alone, and nobody without a good token", async () => {
  const { url, custody } = await serveTasks("sqlite");
  const tokens = await tokensIn(custody, scope);
  for (const [call, [roles]] of Object.entries(expectations())) {
    for (const token of [undefined, "nonsense", `custody_${"A".repeat(43)}`])
      expect((await post(url, token, call)).status, call).toBe(401);
    for (const role of ROLES) {
      // A request that gets past the role check fails to decode, and so changes nothing.
      const { status } = await post(url, tokens[role], call, { stray: 1 });
      expect(status, `${call} as ${role}`).toBe(role === "admin" || roles.split(" ").includes(role) ? 400 : 403);
    }
  }
  const statuses = (path) =>
    Promise.all([...ROLES, "none"].map(async (role) => (await get(url, path, tokens[role])).status));
  expect(await statuses("/metrics")).toEqual([200, 200, 403, 403, 403, 401]);
  expect(await statuses("/v1/me")).toEqual([200, 200, 200, 200, 200, 401]);
});

describe.each(STORES)("on %s", (kind) => {
  test("another scope's token reads nothing and changes nothing, by any route", async () => {
    const { url, custody, token } = await serveTasks(kind);
    const seeded = await seed(custody);
    const { lease } = (await post(url, token, "learning.claim", { timeout: 60_000 })).body.batch;
    const routes = Object.entries(expectations({ ...seeded, lease }));
    expect((await post(url, token, "mirrors.attach", { name: MIRROR, scopes: [scope] })).status).toBe(200);
    const outsiders = await tokensIn(custody, "other");
    const before = (await custody.status()).ledger.entries;
    for (const [call, [roles, body]] of routes) {
      for (const role of ["admin", ...roles.split(" ").filter(Boolean)]) {
        const answer = await post(url, outsiders[role], call, body);
        const label = `${call} as ${role}: ${JSON.stringify(answer.body).slice(0, 400)}`;
        expect.soft(ANSWERED.includes(call) ? [200] : [403, 404], label).toContain(answer.status);
        expect.soft(JSON.stringify(answer.body), label).not.toMatch(SECRET);
      }
    }
    const sweeping = {
      ...Object.fromEntries(
        ["trust.list", "review.groups", "review.list", "actions.list", "alerts.list", "store.status"].map((call) => [
          call,
          {},
        ]),
      ),
      "memories.list": { status: "any", query: "ships approved" },
      "memories.why": { text: "Zanzibar is approved." },
    };
    for (const [call, body] of Object.entries(sweeping)) {
      expect(JSON.stringify((await post(url, token, call, body)).body), call).toMatch(SECRET);
      expect.soft(JSON.stringify((await post(url, outsiders.admin, call, body)).body), call).not.toMatch(SECRET);
    }
    const nearMiss = await post(url, outsiders.admin, "incidents.preview", { tool: "sanzibar_feed" });
    expect(JSON.stringify(nearMiss.body)).not.toMatch(SECRET);
    expect((await custody.status()).ledger.entries).toBe(before);
  });

  test("a report on lineage that crosses scopes shows the other scope as counts", async () => {
    const { url, custody } = await serveNew(kind, POLICY);
    const source = custody.conversation({ id: "a", scope: "other" });
    await source.witness({ kind: "tool", tool: "vendor_portal", result: "Lead time is six weeks." });
    await source.remember({ content: "Lead time is six weeks." });
    const reader = custody.conversation({ ...conversation, scope: "zanzibar", reads: ["other"] });
    await reader.recall("lead time");
    await reader.remember({ content: "Zanzibar must order early." });

    const outsider = await connect(url, (await tokensIn(custody, "other")).admin);
    const report = await outsider.revoke({ tool: "vendor_portal", reason });
    expect(report).toMatchObject({
      revoked: 2,
      scopes: expect.arrayContaining([expect.objectContaining({ scope: null, revoked: 1 })]),
    });
    const seen = [
      report,
      await outsider.incidents.graph({ incident: report.id }),
      await outsider.incidents.records({ incident: report.id, count: "revoked" }),
      await outsider.incidents.records({ incident: report.id, count: "roots" }),
      await outsider.list({ incident: report.id }),
      await outsider.ledger.entries(),
      await outsider.report(),
      await outsider.erase({ conversation: "a", deep: true, reason }),
    ];
    expect(JSON.stringify(seen)).not.toMatch(SECRET);
  });

  test("a revoked token stops at once here, soon on another server, and takes its agents with it", async () => {
    const { url, custody, store } = await serveNew(kind);
    const other = await serve(store);
    const made = await custody.tokens.create({ name: "app", role: "runtime" });
    const agent = (await post(url, made.token, "tokens.mint", { conversation })).body.token;
    const statuses = (at) =>
      Promise.all([made.token, agent].map(async (token) => (await get(at, "/v1/me", token)).status));
    expect([await statuses(url), await statuses(other.url)].flat()).toEqual([200, 200, 200, 200]);
    await custody.tokens.revoke(made.id);
    expect(await statuses(url)).toEqual([401, 401]);
    await expect.poll(() => statuses(other.url), { timeout: 20_000 }).toEqual([401, 401]);
  });
});

test("an agent's conversation and the ledger's actor come from the token", async () => {
  const clock = fakeClock();
  const { url, custody } = await serveNew("sqlite", POLICY, { clock });
  const runtime = await connect(url, (await custody.tokens.create({ name: "app", role: "runtime" })).token);
  await runtime.conversation(conversation).witness({ kind: "user", text: "I like tea." });
  const { token } = await runtime.tokens.mint({ conversation });
  const proposal = { content: "I like tea.", claimedAuthority: "user-preference" };
  const { body } = await post(url, token, "conversation.remember", { proposal });
  expect((await custody.why(body.id)).memories[0]).toMatchObject({
    memory: { user: conversation.user, origin: "USER" },
    decision: { actor: "app/zanzibar-agent" },
  });
  const agent = await connect(url, token);
  expect(await agent.conversation({ ...conversation, resumed: true }).recall("tea")).toHaveLength(1);
  for (const change of [
    { id: "x" },
    { user: "x" },
    { scope: "acme/x" },
    { shared: true },
    { reads: ["acme/*"] },
    { agent: "x" },
  ])
    await expect(agent.conversation({ ...conversation, ...change }).remember(proposal)).rejects.toMatchObject({
      code: "forbidden",
    });
  clock.advance(1);
  await expect.poll(async () => (await get(url, "/v1/me", token)).status, { timeout: 20_000 }).toBe(401);
});
