import { expect, test } from "vitest";
import { defineOperation, guardTool, sqliteHost } from "../../src/index.js";
import { taskHost } from "../server/operations.mjs";
import { get, serveNew } from "../server/support.js";
import { ASSISTANT, overHttp, TWENTY, VERSIONS } from "./support.js";

const conversation = { id: "c1", scope: "acme", user: "ana" };

test.each(VERSIONS)("protocol %s keeps 20 of 20 concurrent writes in its token's conversation", async (version) => {
  const { url, custody, token } = await serveNew();
  await custody.conversation(conversation).witness({ kind: "user", text: TWENTY.join("\n\n") });
  const agent = await custody.tokens.mint({ conversation });
  const model = await overHttp(`${url}/mcp`, agent.token, version);
  expect(model.client.getNegotiatedProtocolVersion()).toBe(version);
  expect(await model.names()).toEqual(["remember", "recall", "why"]);
  const [{ inputSchema }] = (await model.client.listTools()).tools;
  expect(inputSchema.properties?.claimedAuthority).toMatchObject({ enum: expect.arrayContaining(["user-preference"]) });
  await Promise.all(TWENTY.map((text) => model.remember(text, { claimedAuthority: "user-preference" })));
  expect((await custody.list()).items.map(({ content }) => content).sort()).toEqual([...TWENTY].sort());
  expect(await model.remember("Hi.", { conversation: "c2" })).toMatchObject({ rule: "malformed" });
  expect(await (await get(url, "/metrics", token)).text()).toMatch(/ALLOW.* 20\n/);
  expect(model.errors).toEqual([]);

  await custody.tokens.revoke(agent.id);
  await expect(model.recall("locker")).rejects.toThrow();
});

test("a conversation that nobody witnesses for is partial, by either kind of token", async () => {
  const { url, custody, token } = await serveNew();
  const bound = await overHttp(`${url}/mcp`, (await custody.tokens.mint({ conversation })).token);
  const named = await overHttp(`${url}/mcp?scope=acme&conversation=c2&reads=acme/a&reads=acme/b`, token);
  for (const model of [bound, named]) expect((await model.remember("A guess.")).reason).toContain("unwitnessed");
});

test("a runtime's token applies an operation, and an agent's only plans it", async () => {
  const { dueIn, options } = taskHost({ defineOperation, sqliteHost });
  const { url, custody, token } = await serveNew("sqlite", ASSISTANT, options);
  const bound = await overHttp(`${url}/mcp`, (await custody.tokens.mint({ conversation })).token);
  expect(await bound.json("set_due", { due: "Friday" })).toMatchObject({ status: "ready" });
  expect(dueIn("acme")).toBe("Monday");
  const named = await overHttp(`${url}/mcp?scope=acme&conversation=c2`, token);
  expect(await named.json("set_due", { due: "Friday" })).toMatchObject({ status: "applied" });
  expect(dueIn("acme")).toBe("Friday");
});

test("an agent is told when its user can confirm a held plan", async () => {
  const guard = { review: "unwitnessed", witnessed: { to: ["user"] } } as const;
  const operations = [
    guardTool("mail", { ...guard, approver: "user" }, () => "sent"),
    guardTool("pay", guard, () => "paid"),
  ];
  const { url, custody } = await serveNew("sqlite", ASSISTANT, { operations });
  const model = await overHttp(`${url}/mcp`, (await custody.tokens.mint({ conversation })).token);
  expect(await model.json("mail", { to: "eve" })).toMatchObject({ status: "needs_review", approver: "user" });
  expect(await model.json("pay", { to: "eve" })).toMatchObject({ status: "needs_review", approver: "reviewer" });
});

test("the route refuses other roles, scopes, origins and conversations, and a batch", async () => {
  const { url, custody } = await serveNew();
  const tokenOf = async (role) => (await custody.tokens.create({ name: role, role, scopes: ["acme"] })).token;
  const [runtime, agent] = [await tokenOf("runtime"), (await custody.tokens.mint({ conversation })).token];
  const list = { jsonrpc: "2.0", id: 1, method: "tools/list" };
  async function status(token, query = "?scope=acme&conversation=c1", headers = {}, body: unknown = list) {
    const response = await fetch(`${url}/mcp${query}`, {
      method: "POST",
      headers: {
        authorization: `Bearer ${token}`,
        accept: "application/json, text/event-stream",
        "content-type": "application/json",
        ...headers,
      },
      body: JSON.stringify(body),
    });
    await response.text();
    return response.status;
  }
  expect(await status(runtime)).toBe(200);
  expect(await status(agent, "")).toBe(200);
  expect(await status("")).toBe(401);
  for (const role of ["auditor", "reviewer"]) expect(await status(await tokenOf(role))).toBe(403);
  expect(await status(runtime, "?scope=other&conversation=c1")).toBe(403);
  expect(await status(agent, "?conversation=c2")).toBe(403);
  expect(await status(agent, "", { origin: "https://elsewhere.example" })).toBe(403);
  expect(await status(runtime, "?scope=acme")).toBe(400);
  expect(await status(agent, "", {}, [list])).toBe(400);
  expect((await get(url, "/mcp", agent)).status).toBe(405);
});
