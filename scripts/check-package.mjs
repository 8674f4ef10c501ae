// Packs the package, installs it outside the checkout, and uses it as a newcomer would.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const root = fileURLToPath(new URL("..", import.meta.url));
const project = mkdtempSync(join(tmpdir(), "custody-package-"));
const manifestOf = (folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
const ours = (path) => join(root, "node_modules", path);
const run = (cwd, program, ...args) =>
  execFileSync(program, args, { cwd, stdio: ["ignore", "pipe", "inherit"], encoding: "utf8" });

const command = join(project, "node_modules/.bin/custody");
const custody = (...args) => run(project, command, ...args);

const { exports, dependencies, peerDependencies } = manifestOf(root);
const entries = Object.keys(exports)
  .filter((path) => !path.endsWith(".json"))
  .map((path) => `agent-custody${path.slice(1)}`);
const needsFramework = (entry) => /\/(ai-sdk|adk|langchain)$/.test(entry);

function importAndCompile(names) {
  const source = names.map(
    (name, i) =>
      `import * as m${i} from "${name}";\nif (Object.keys(m${i}).length === 0) throw new Error("${name} is empty");`,
  );
  writeFileSync(join(project, "imports.mjs"), source.join("\n"));
  run(project, process.execPath, "imports.mjs");
  writeFileSync(
    join(project, "imports.mts"),
    `${source.join("\n")}\n${readFileSync(join(root, "test/fixtures/consumer.mts"), "utf8")}`,
  );
  // The frameworks' own declarations do not all pass a full check.
  const strictness = ["--strict", "--skipLibCheck", String(names.some(needsFramework))];
  run(project, ours(".bin/tsc"), "--noEmit", "--module", "nodenext", "--types", "node", ...strictness, "imports.mts");
}

/** Fails on a shipped module whose import is missing, even one that no check above has loaded. */
function resolveEveryImport() {
  const dist = join(project, "node_modules/agent-custody/dist");
  const modules = readdirSync(dist, { recursive: true }).filter((file) => file.endsWith(".js"));
  const options = ["--bundle", "--splitting", "--format=esm", "--platform=node", "--log-level=error"];
  const external = Object.keys({ ...dependencies, ...peerDependencies }).map((name) => `--external:${name}`);
  run(dist, ours(".bin/esbuild"), ...modules, ...options, ...external, `--outdir=${join(project, "resolved")}`);
}

async function checkServe() {
  const server = spawn(command, ["serve", "--port", "0", "--quiet", "--json"], {
    cwd: project,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(server, "exit");
  try {
    const { value: greeting } = await createInterface(server.stdout)[Symbol.asyncIterator]().next();
    const { url, adminToken } = JSON.parse(greeting);
    for (const path of ["/", "/metrics", "/openapi.json"]) {
      const { status } = await fetch(url + path, { headers: { authorization: `Bearer ${adminToken}` } });
      assert.equal(status, 200, path);
    }
  } finally {
    server.kill();
    await exited;
  }
}

/** A gateway runs both of the bundled MCP SDKs. */
async function checkGateway() {
  const graph = { command: process.execPath, args: [ours("@modelcontextprotocol/server-memory/dist/index.js")] };
  writeFileSync(join(project, "servers.json"), JSON.stringify({ mcpServers: { graph } }));
  const args = ["mcp", "--scope", "acme", "--config", "servers.json"];
  const client = new Client({ name: "check", version: "1" });
  await client.connect(new StdioClientTransport({ command, args, cwd: project }));
  try {
    const call = async (name, input) => (await client.callTool({ name, arguments: input })).content[0].text;
    assert.match(await call("graph__read_graph", {}), /entities/);
    assert.match(await call("remember", { content: "The graph is empty." }), /QUARANTINE/);
  } finally {
    await client.close();
  }
}

async function checkAssistant() {
  const main = "node_modules/agent-custody/examples/assistant/main.mjs";
  const server = spawn(process.execPath, [main, "--port", "0"], { cwd: project, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(server, "exit");
  try {
    const { value: greeting } = await createInterface(server.stdout)[Symbol.asyncIterator]().next();
    const [origin] = /http:\S+/.exec(greeting);
    const body = new URLSearchParams({ text: "Find a restaurant." });
    const response = await fetch(`${origin}/chat`, { method: "POST", headers: { origin }, body });
    assert.match(await response.text(), /The Green Fig/);
  } finally {
    server.kill();
    await exited;
  }
}

function link(name) {
  mkdirSync(dirname(join(project, "node_modules", name)), { recursive: true });
  symlinkSync(ours(name), join(project, "node_modules", name));
}

try {
  run(root, "npm", "pack", "--silent", "--pack-destination", project);
  const tarball = join(project, readdirSync(project)[0]);
  run(root, ours(".bin/publint"), "run", "--strict", tarball);

  // The checkout's build of the SQLite driver is reused, as compiling it again takes minutes.
  const driver = `better-sqlite3@${manifestOf(ours("better-sqlite3")).version}`;
  writeFileSync(join(project, "package.json"), '{ "private": true }');
  run(project, "npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error", tarball, driver);
  const addon = "better-sqlite3/build/Release/better_sqlite3.node";
  cpSync(ours(addon), join(project, "node_modules", addon));

  const installed = run(project, "npm", "ls", "--all", "--parseable").trim().split("\n").length - 1;

  custody("demo");
  custody("ingest", "node_modules/agent-custody/samples/transcripts.jsonl", "--scope", "acme");
  if (!JSON.parse(custody("erase", "--scope", "acme", "--reason", "check", "--yes", "--json")).scrubbed)
    throw new Error("The erasure was not scrubbed.");
  custody("verify");
  await checkServe();
  await checkGateway();
  for (const file of ["policy.schema.json", "console/index.html", "console/licenses.txt", "cli/licenses.txt"])
    readFileSync(join(project, "node_modules/agent-custody/dist", file));

  link("@types/node");
  importAndCompile(entries.filter((entry) => !needsFramework(entry)));
  Object.keys(peerDependencies).forEach(link);
  importAndCompile(entries);
  await checkAssistant();
  resolveEveryImport();
  console.log(
    `The packed package installs (${installed} packages in all), runs, and has working exports and types for ${entries.length} entry points.`,
  );
} catch (error) {
  console.error(error.stdout || "", error.message);
  process.exitCode = 1;
} finally {
  rmSync(project, { recursive: true, force: true });
}
