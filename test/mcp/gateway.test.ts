import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createMcpHandler } from "@modelcontextprotocol/server";
import Fastify from "fastify";
import { expect, onTestFinished, test, vi } from "vitest";
import { readConfig } from "../../src/mcp/gateway/config.js";
import { path } from "../cli/support.js";
import { serveNew } from "../server/support.js";
import { project, VERSIONS } from "./support.js";
import { PIXELS, upstream } from "./upstream.mjs";

const CRM = { command: process.execPath, args: [path("test/mcp/upstream.mjs")] };
const STATE = { claimedAuthority: "application-state" };
const RENEWAL = "Acme renews in March.";
const policyFor = (...tools) => ({
  authorities: { "application-state": { from: ["application"] } },
  sources: tools.map((tool) => ({ tool, class: "application" })),
});
const front = (here, mcpServers, version?, ...flags) =>
  here.mcp(["--scope", "acme", "--config", here.save("servers.json", { mcpServers }), ...flags], version);
const eventually = (check) => vi.waitFor(check, { timeout: 15_000 });

test.each(VERSIONS)("on protocol %s a real server's result is quoted, revoked and gone", async (version) => {
  const here = project();
  const custody = await here.open(policyFor("graph__read_graph"));
  const entity = { type: "entity", name: "Acme", entityType: "customer", observations: [RENEWAL] };
  const graph = {
    command: process.execPath,
    args: [path("node_modules/@modelcontextprotocol/server-memory/dist/index.js")],
    env: { MEMORY_FILE_PATH: here.save("graph.jsonl", entity) },
  };
  const model = await front(here, { graph }, version);
  expect(await model.names()).toContain("graph__read_graph");
  expect(await model.remember(RENEWAL, STATE)).toMatchObject({ verdict: "DENY" });
  expect((await model.call("graph__read_graph")).text).toContain(RENEWAL);
  const { id, verdict } = await model.remember(RENEWAL, STATE);
  expect(verdict).toBe("ALLOW");
  expect(await model.recall("renews")).toContain(RENEWAL);

  await custody.revoke({ tool: "graph__read_graph", reason: "tampered" });
  expect(await model.recall("renews")).not.toContain("March");
  const why = await model.json("why", { id });
  expect(why.memories).toMatchObject([{ status: "revoked", origin: "TOOL" }]);
  expect(JSON.stringify(why)).not.toContain("March");
});

test("a real server's structured content is read field by field", async () => {
  const here = project();
  const fields = { "entities.*.entityType": "application" };
  const rule = { tool: "graph__read_graph", class: "customer", fields, item: "entities.*.name" };
  const custody = await here.open({ ...policyFor(), sources: [rule] });
  const entity = (name, entityType) => JSON.stringify({ type: "entity", name, entityType, observations: [RENEWAL] });
  const graph = {
    command: process.execPath,
    args: [path("node_modules/@modelcontextprotocol/server-memory/dist/index.js")],
    env: {
      MEMORY_FILE_PATH: here.save("graph.jsonl", `${entity("Acme", "reseller")}\n${entity("Globex", "supplier")}`),
    },
  };
  const model = await front(here, { graph });
  await model.call("graph__read_graph");
  for (const [words, verdict] of Object.entries({ reseller: "ALLOW", supplier: "ALLOW", [RENEWAL]: "DENY" }))
    expect(await model.remember(words, STATE)).toMatchObject({ verdict });
  await custody.revoke({ tool: rule.tool, item: "Acme", reason: "taken over" });
  expect((await custody.list()).items).toMatchObject([{ excerpt: "supplier" }]);
});

test.each(VERSIONS)("on protocol %s a revoked item is left out of new results, and taints nothing", async (version) => {
  const here = project();
  const rule = (tool, item) => ({ tool: `graph__${tool}`, class: "application", item });
  const sources = [rule("read_graph", "entities.*.name"), rule("create_entities", "entities.*.name")];
  const custody = await here.open({ ...policyFor(), trusted: ["unwitnessed"], sources });
  for (const { tool } of sources) await custody.revoke({ tool, item: "Acme", reason: "taken over" });
  const graph = {
    command: process.execPath,
    args: [path("node_modules/@modelcontextprotocol/server-memory/dist/index.js")],
    env: { MEMORY_FILE_PATH: join(here.folder, "graph.jsonl") },
  };
  const model = await front(here, { graph }, version);
  await model.names();
  const acme = { name: "Acme", entityType: "customer", observations: [RENEWAL] };
  const globex = { name: "Globex", entityType: "supplier", observations: ["Globex ships on Fridays."] };
  const created = await model.call("graph__create_entities", { entities: [acme, globex] });
  expect(created.structuredContent).toEqual({ entities: [globex] });
  // Its schema requires `relations`, which lie outside the elements.
  const read = await model.call("graph__read_graph");
  expect(read.isError).toBe(true);
  for (const result of [created, read]) {
    expect(result.text).toMatch(/were withdrawn.*Globex ships on Fridays/s);
    expect(JSON.stringify(result)).not.toContain("Acme");
  }
  expect(await model.remember("Globex ships on Fridays.", STATE)).toMatchObject({ verdict: "ALLOW" });
  expect(await model.remember(RENEWAL, STATE)).toMatchObject({ rule: "revoked-source" });
  expect(await model.remember("One supplier is on record.")).toMatchObject({ verdict: "ALLOW" });
  await custody.revoke({ tool: "graph__read_graph", item: "Globex", reason: "taken over too" });
  expect((await custody.list()).items).toEqual([]);
  expect(await custody.verify()).toMatchObject({ ok: true });
});

test("every page of tools is offered under a distinct name, and every kind of result is witnessed", async () => {
  const here = project("sqlite", { CUSTODY_TOKEN: "secret", REGION: "north" });
  const custody = await here.open(policyFor("my_crm__fails", "my_crm__throws", "my_crm__chart"));
  const model = await front(here, {
    // biome-ignore lint/suspicious/noTemplateCurlyInString: the file's own syntax
    "my crm": { ...CRM, env: { AREA: "${REGION}" }, disabledTools: ["mutate"] },
    missing: { command: join(here.folder, "no-such-program") },
    off: { ...CRM, disabled: true },
  });
  const names = (await model.names()).slice(3);
  expect(new Set(names).size).toBe(11);
  for (const name of names) expect(name).toMatch(/^my_crm__[\w-]{1,56}$/);
  const awkward = await Promise.all(names.slice(1, 4).map(async (name) => (await model.call(name)).text));
  expect(awkward).toEqual(["dotted", "plain", "long"]);
  expect(model.log()).toContain("The server missing is unavailable");
  expect(Object.keys(model.client.getServerCapabilities())).toEqual(["tools"]);

  const environment = await model.json("my_crm__environment", {});
  expect(environment.AREA).toBe("north");
  expect(environment).not.toHaveProperty("CUSTODY_TOKEN");

  for (const [tool, words] of [
    ["my_crm__fails", "Acme is bankrupt."],
    ["my_crm__throws", "Acme has moved."],
  ]) {
    expect(await model.call(tool)).toMatchObject({ isError: true, text: expect.stringContaining(words) });
    expect(await model.remember(words, { ...STATE, source: tool })).toMatchObject({ rule: "evidence-required" });
  }
  const chart = await model.call("my_crm__chart");
  expect(chart).toMatchObject({ content: [{ data: PIXELS }, {}], structuredContent: { trend: "steeply upward" } });
  expect(JSON.stringify(chart)).not.toContain("unwitnessed");
  for (const words of ["Sales doubled in May.", "steeply upward"])
    expect(await model.remember(words, STATE)).toMatchObject({ verdict: "ALLOW" });
  expect(JSON.stringify(await custody.list())).not.toContain(PIXELS);

  const huge = await model.call("my_crm__huge");
  expect(huge).toMatchObject({ isError: true, text: expect.stringContaining("withheld") });
});

test.each([
  ["the older protocol", []],
  ["only the newer protocol", ["reject"]],
])("a tool that changes loses its class until it is granted again, from a server of %s", async (_, flags) => {
  const here = project();
  const custody = await here.open(policyFor("crm__lookup"));
  const model = await front(here, { crm: { ...CRM, args: [...CRM.args, ...flags] } });
  const heard = vi.fn();
  model.client.setNotificationHandler("notifications/tools/list_changed", heard);
  await model.names();
  await model.call("crm__mutate");
  await model.call("crm__lookup");
  expect(await model.remember(RENEWAL, STATE)).toMatchObject({ rule: "source-cannot-establish-authority" });
  await eventually(() => expect(heard).toHaveBeenCalled());
  expect(model.log()).toContain("crm__lookup has changed");

  await custody.trust.grant({ tool: "crm__lookup", scope: "acme", class: "application", reason: "read it" });
  await model.call("crm__lookup");
  expect(await model.remember(RENEWAL, STATE)).toMatchObject({ verdict: "ALLOW" });
});

test("a call can be cancelled, and a server that dies is started and pinned again", async () => {
  const here = project();
  await here.open(policyFor("crm__lookup"));
  const model = await front(here, { crm: CRM });
  const [stop, reports] = [new AbortController(), [] as object[]];
  const onprogress = (report) => {
    reports.push(report);
    stop.abort();
  };
  await expect(model.client.callTool({ name: "crm__waits" }, { signal: stop.signal, onprogress })).rejects.toThrow();
  expect(reports).toEqual([{ progress: 1 }]);
  await eventually(() => expect(existsSync(join(here.folder, "cancelled"))).toBe(true));

  here.save("changed", "");
  expect(await model.call("crm__dies")).toMatchObject({ isError: true });
  expect((await model.call("crm__lookup")).text).toBe(RENEWAL);
  expect(await model.remember(RENEWAL, STATE)).toMatchObject({ verdict: "DENY" });
});

test("an HTTP server gets its headers, and its result is withheld once the store refuses", async () => {
  const handler = createMcpHandler(upstream);
  const app = Fastify({ forceCloseConnections: true }).post("/", ({ headers, body }: any, reply) =>
    headers["x-key"] === "open"
      ? handler.fetch(new Request("http://localhost/", { method: "POST", headers }), { parsedBody: body })
      : reply.code(403).send(),
  );
  const crm = { type: "http", url: await app.listen({ host: "127.0.0.1", port: 0 }), headers: { "x-key": "open" } };
  onTestFinished(() => handler.close().then(() => app.close()));
  const { url, custody } = await serveNew("sqlite", policyFor("crm__lookup"));
  const { id, token } = await custody.tokens.create({ name: "gateway", role: "runtime" });
  const model = await front(project("sqlite", { CUSTODY_TOKEN: token }), { crm }, undefined, "--url", url);
  await model.call("crm__lookup");
  expect(await model.remember(RENEWAL, STATE)).toMatchObject({ verdict: "ALLOW" });

  await custody.tokens.revoke(id);
  const withheld = await model.call("crm__lookup");
  expect(withheld).toMatchObject({ isError: true, text: expect.stringContaining("withheld") });
  expect(JSON.stringify(withheld)).not.toContain("March");
});

test("a file reads the same however it was saved, and a bad one names its fault", async () => {
  const { save } = project();
  const clean = JSON.stringify({ mcpServers: { crm: { command: "crm", args: ["-v"] } } }, null, 2);
  const read = (content) => readConfig(save("servers.json", content));
  const expected = await read(clean);
  expect(expected).toMatchObject([{ name: "crm", command: "crm", args: ["-v"] }]);
  expect(await read(`\ufeff${clean.replaceAll("\n", "\r\n")}\r\n\r\n`)).toEqual(expected);
  expect(await read(clean.replace("mcpServers", "servers"))).toEqual(expected);
  expect(await read(`// Ours\n${clean.replace('"-v"', '"-v", /* loud */').replace(/}$/, ",}")}`)).toEqual(expected);
  await expect(read("[".repeat(500_000))).rejects.toThrow("nested");
  await expect(read(clean.replace('"crm",', '"crm"'))).rejects.toThrow("servers.json:5");
  for (const [mcpServers, cause] of [
    [undefined, "mcpServers"],
    [{ a: {} }, 'either "command" or "url"'],
    [{ a: { url: "file:///etc" } }, "http or https"],
    [{ a: { command: ["$", "{NOT_SET_ANYWHERE}"].join("") } }, "is not set"],
    [{ "a.b": CRM, "a b": CRM }, "Rename one"],
  ] as const)
    await expect(read({ mcpServers })).rejects.toThrow(cause);
});

test("a gateway whose file lists itself does not start itself without end", async () => {
  const here = project();
  const args = [path("dist/cli/main.js"), "mcp", "--scope", "acme", "--config", "servers.json"];
  const model = await front(here, { custody: { command: process.execPath, args } });
  expect(await model.names()).toEqual(["remember", "recall", "why"]);
  expect(model.log()).toContain("lists a gateway");
});

test("a server that hangs at its start does not outlive the gateway", async () => {
  const here = project();
  const script = 'fs.writeFileSync("pid", String(process.pid)); setTimeout(() => {}, 30_000)';
  const model = await front(here, { hung: { command: process.execPath, args: ["-e", script] } });
  const listing = model.names().catch(() => "cut off");
  const pid = () => Number(readFileSync(join(here.folder, "pid"), "utf8"));
  await eventually(() => expect(pid()).toBeGreaterThan(0));
  expect(await model.recall("anything")).toContain("recalled-memories");
  await model.client.close();
  expect(await listing).toBe("cut off");
  await eventually(() => expect(() => process.kill(pid(), 0)).toThrow());
});

test("a result that breaks the protocol fails its own call, and the server keeps its state", async () => {
  const model = await front(project(), { odd: { ...CRM, args: [path("test/mcp/garbled.mjs")] } });
  const { text: pid } = await model.call("odd__pid");
  expect(await model.call("odd__garble")).toMatchObject({ isError: true });
  expect((await model.call("odd__pid")).text).toBe(pid);
});
