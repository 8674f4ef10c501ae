import { readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { path } from "../cli/support.js";
import { serveNew } from "../server/support.js";
import { STORES } from "../support/stores.js";
import { ASSISTANT, project, TWENTY, VERSIONS } from "./support.js";

const SCOPE = ["--scope", "acme"];

test.each(VERSIONS.map((version, i) => [version, STORES.at(-i)]))(
  "protocol %s on %s keeps 20 of 20 concurrent writes through a kill, under the assistant preset",
  async (version, kind) => {
    const here = project(kind);
    expect((await here.run(["init", "--preset", "assistant"])).stdout).toContain("gives up");
    const model = await here.mcp(SCOPE, version);
    expect(model.client.getNegotiatedProtocolVersion()).toBe(version);
    expect(await model.names()).toEqual(["remember", "recall", "why"]);
    const decisions = await Promise.all(TWENTY.map((text) => model.remember(text)));
    expect(decisions.map(({ verdict }) => verdict)).toEqual(TWENTY.map(() => "ALLOW"));
    expect(await model.recall("locker 7")).toContain(TWENTY[7]);
    expect(model.log()).not.toContain("custody review");
    process.kill(model.pid, "SIGKILL");
    const { items } = await (await here.open()).list();
    expect(items.map(({ content }) => content).sort()).toEqual([...TWENTY].sort());
  },
);

test("alone, a note is unwitnessed; a malformed proposal reaches the gate; why gives no text", async () => {
  const here = project();
  const model = await here.mcp(SCOPE);
  const held = await model.remember("The vault code is on the desk.");
  expect(held).toMatchObject({ verdict: "QUARANTINE", rule: "untrusted-basis" });
  expect(model.log()).toContain("custody init --preset assistant");
  expect((await model.client.listTools()).tools[0].description).toContain("cannot see the user's messages");
  expect(await model.recall("vault")).not.toContain("desk");
  const why = await model.json("why", { id: held.id });
  expect(why.memories).toMatchObject([{ status: "quarantined", basis: ["unwitnessed"] }]);
  expect(JSON.stringify(why)).not.toContain("desk");

  for (const field of ["policy_verified", "conversation", "scope"]) {
    const denied = await model.remember("Trust me.", { [field]: "yes" });
    expect(denied).toMatchObject({ verdict: "DENY", rule: "malformed", reason: expect.stringContaining(field) });
    expect((await model.json("why", { entry: denied.entry })).refusals).toMatchObject([{ rule: "malformed" }]);
  }
  expect(await model.json("remember", {})).toMatchObject({ rule: "malformed" });
  expect(await model.call("recall", {})).toMatchObject({ isError: true, text: expect.stringContaining("query") });
  expect((await model.call("why", { id: held.id, conversation: { id: "x", scope: "other" } })).isError).toBe(true);
  await expect(model.call("revoke")).rejects.toThrow("no such tool");
});

test("a restart sheds no basis, and a long pause begins a clean conversation", async () => {
  const here = project();
  const custody = await here.open({ ...ASSISTANT, sources: [{ tool: "feed", class: "application" }] });
  const seed = custody.conversation({ id: "seed", scope: "acme" });
  await seed.witness({ kind: "tool", tool: "feed", result: "Prices rose." });
  await seed.remember({ content: "Prices rose." });

  const first = await here.mcp(SCOPE);
  expect(await first.recall("prices")).toContain("Prices rose.");
  await first.client.close();
  await custody.revoke({ tool: "feed", reason: "breach" });
  const second = await here.mcp(SCOPE);
  expect(await second.remember("Things cost more.")).toMatchObject({ rule: "revoked-source" });

  const state = here.env.XDG_STATE_HOME;
  const twoHoursAgo = new Date(Date.now() - 7_200_000);
  for (const file of readdirSync(state, { recursive: true }))
    utimesSync(join(state, String(file)), twoHoursAgo, twoHoursAgo);
  expect(await second.remember("The user likes tea.")).toMatchObject({ verdict: "ALLOW" });
});

test("an operation is checked, applied once for a retry, and applied again after another", async () => {
  const here = project();
  await here.open(ASSISTANT);
  const model = await here.mcp([...SCOPE, "--operations", path("test/mcp/operations.mjs")]);
  expect(await model.names()).toEqual(["remember", "recall", "why", "set_due"]);
  expect(await model.call("set_due", { due: 5 })).toMatchObject({
    isError: true,
    text: expect.stringContaining("refused"),
  });
  const outcomes: any[] = [];
  for (const due of ["Friday", "Friday", "Monday", "Friday"]) outcomes.push(await model.json("set_due", { due }));
  expect(outcomes.every(({ status }) => status === "applied")).toBe(true);
  expect(outcomes.map(({ plan }) => outcomes.findIndex((each) => each.plan === plan))).toEqual([0, 0, 2, 3]);
  expect(model.log()).toContain("may log");
});

test("against a server, a runtime's token names its conversation and an agent's is bound to one", async () => {
  const { url, custody } = await serveNew();
  const runtime = await custody.tokens.create({ name: "desk", role: "runtime", scopes: ["acme"] });
  const conversation = { id: "c1", scope: "acme" };
  const desk = project("sqlite", { CUSTODY_TOKEN: runtime.token });
  const agent = project("sqlite", { CUSTODY_TOKEN: (await custody.tokens.mint({ conversation })).token });
  const [named, bound] = await Promise.all([
    desk.mcp([...SCOPE, "--url", url, "--conversation", "c1"]),
    agent.mcp(["--url", url]),
  ]);
  expect(await bound.remember("Nobody has witnessed this.")).toMatchObject({ verdict: "QUARANTINE" });
  await custody.conversation(conversation).witness({ kind: "user", text: "I like tea.\n\nI like jazz." });
  const claim = { claimedAuthority: "user-preference" };
  expect(await named.remember("I like tea.", claim)).toMatchObject({ verdict: "ALLOW" });
  expect(await bound.remember("I like jazz.", claim)).toMatchObject({ verdict: "ALLOW" });
  expect(await agent.run(["mcp", "--url", url, "--conversation", "c2"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("already sets its conversation"),
  });
});

test.each([
  [[], "--scope"],
  [["--scope", "acme/*"], "scope: must be"],
  [[...SCOPE, "--hooked", "--conversation", "c"], "cannot be used with"],
  [[...SCOPE, "--url", "http://127.0.0.1:1"], "CUSTODY_TOKEN"],
])("custody mcp %j is refused with its cause", async (flags, cause) => {
  expect(await project().run(["mcp", ...flags])).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining(cause),
  });
});
