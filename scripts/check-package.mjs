// Packs the package, installs it outside the checkout, and uses it as a newcomer would.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const project = mkdtempSync(join(tmpdir(), "custody-package-"));
const manifestOf = (folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
const ours = (path) => join(root, "node_modules", path);
const run = (cwd, command, ...args) =>
  execFileSync(command, args, { cwd, stdio: ["ignore", "pipe", "inherit"], encoding: "utf8" });

const { exports, peerDependencies } = manifestOf(root);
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

  const custody = (...args) => run(project, join(project, "node_modules/.bin/custody"), ...args);
  custody("demo");
  custody("ingest", "node_modules/agent-custody/samples/transcripts.jsonl", "--scope", "acme");
  if (!JSON.parse(custody("erase", "--scope", "acme", "--reason", "check", "--yes", "--json")).scrubbed)
    throw new Error("The erasure was not scrubbed.");
  custody("verify");
  for (const file of ["policy.schema.json", "console/index.html"])
    readFileSync(join(project, "node_modules/agent-custody/dist", file));

  link("@types/node");
  importAndCompile(entries.filter((entry) => !needsFramework(entry)));
  Object.keys(peerDependencies).forEach(link);
  importAndCompile(entries);
  console.log(
    `The packed package installs, runs, and has working exports and types for ${entries.length} entry points.`,
  );
} catch (error) {
  console.error(error.stdout || "", error.message);
  process.exitCode = 1;
} finally {
  rmSync(project, { recursive: true, force: true });
}
