// The command, the exports and their types, as a newcomer would use them.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { manifestOf, ours, Project, root, whileServing } from "./project.mjs";

const COMMAND = "node_modules/.bin/custody";
const INSTALLED = "node_modules/agent-custody";

const { exports, dependencies, peerDependencies } = manifestOf(root);
const entries = Object.keys(exports)
  .filter((path) => !path.endsWith(".json"))
  .map((path) => `agent-custody${path.slice(1)}`);
const needsFramework = (entry) => /\/(ai-sdk|adk|langchain)$/.test(entry);

async function importAndCompile(project, names) {
  const source = names.map(
    (name, i) =>
      `import * as m${i} from "${name}";\nif (Object.keys(m${i}).length === 0) throw new Error("${name} is empty");`,
  );
  project.write("imports.mjs", source.join("\n"));
  await project.run(process.execPath, "imports.mjs");
  const consumer = readFileSync(join(root, "test/fixtures/consumer.mts"), "utf8");
  project.write("imports.mts", `${source.join("\n")}\n${consumer}`);
  // The frameworks' own declarations do not all pass a full check.
  await project.compile("imports.mts", { skipLibCheck: names.some(needsFramework) });
}

/** Fails on a shipped module whose import is missing, even one that no other check has loaded. */
function resolveEveryImport(project) {
  const dist = project.path(INSTALLED, "dist");
  const modules = readdirSync(dist, { recursive: true }).flatMap((file) =>
    file.endsWith(".js") ? join(dist, file) : [],
  );
  const options = ["--bundle", "--splitting", "--format=esm", "--platform=node", "--log-level=error"];
  const external = Object.keys({ ...dependencies, ...peerDependencies }).map((name) => `--external:${name}`);
  return project.run(ours(".bin/esbuild"), ...modules, ...options, ...external, "--outdir=resolved");
}

const checkServe = (project) =>
  whileServing(project, [COMMAND, "serve", "--port", "0", "--quiet", "--json"], /^\{/, async (greeting) => {
    const { url, adminToken } = JSON.parse(greeting);
    for (const path of ["/", "/metrics", "/openapi.json"]) {
      const { status } = await fetch(url + path, { headers: { authorization: `Bearer ${adminToken}` } });
      assert.equal(status, 200, path);
    }
  });

/** A gateway runs both of the bundled MCP SDKs. */
async function checkGateway(project) {
  const graph = { command: process.execPath, args: [ours("@modelcontextprotocol/server-memory/dist/index.js")] };
  project.write("servers.json", JSON.stringify({ mcpServers: { graph } }));
  const args = ["mcp", "--scope", "acme", "--config", "servers.json"];
  const client = new Client({ name: "check", version: "1" });
  await client.connect(new StdioClientTransport({ command: project.path(COMMAND), args, cwd: project.folder }));
  try {
    const call = async (name, input) => (await client.callTool({ name, arguments: input })).content[0].text;
    assert.match(await call("graph__read_graph", {}), /entities/);
    assert.match(await call("remember", { content: "The graph is empty." }), /QUARANTINE/);
  } finally {
    await client.close();
  }
}

function checkAssistant(project) {
  const command = [process.execPath, `${INSTALLED}/examples/assistant/main.mjs`, "--port", "0"];
  return whileServing(project, command, /http:/, async (greeting) => {
    const [origin] = /http:\S+/.exec(greeting);
    const body = new URLSearchParams({ text: "Find a restaurant." });
    const response = await fetch(`${origin}/chat`, { method: "POST", headers: { origin }, body });
    assert.match(await response.text(), /The Green Fig/);
  });
}

export async function checkContents(tarball, folder) {
  const project = new Project(folder);
  const custody = (...args) => project.run(COMMAND, ...args);
  await project.run(ours(".bin/publint"), "run", "--strict", tarball);
  await project.install(tarball);
  const installed = (await project.run("npm", "ls", "--all", "--parseable")).trim().split("\n").length - 1;

  await custody("demo");
  await custody("ingest", `${INSTALLED}/samples/transcripts.jsonl`, "--scope", "acme");
  const { scrubbed } = JSON.parse(await custody("erase", "--scope", "acme", "--reason", "check", "--yes", "--json"));
  assert.ok(scrubbed, "The erasure was not scrubbed.");
  await custody("verify");
  await checkServe(project);
  await checkGateway(project);
  for (const file of ["policy.schema.json", "console/index.html", "console/licenses.txt", "cli/licenses.txt"])
    readFileSync(project.path(INSTALLED, "dist", file));

  project.link("@types/node");
  await importAndCompile(
    project,
    entries.filter((entry) => !needsFramework(entry)),
  );
  for (const name of Object.keys(peerDependencies)) project.link(name);
  await importAndCompile(project, entries);
  await checkAssistant(project);
  await resolveEveryImport(project);
  return `It installs on Node ${process.versions.node} (${installed} packages in all), runs, and has working exports and types for ${entries.length} entry points.`;
}
