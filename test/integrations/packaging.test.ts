import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { checkPeerVersion } from "../../src/platform/peer-version.js";
import { path } from "../cli/support.js";
import { tempFolder } from "../support/stores.js";

const HOOK = `import { writeSync } from "node:fs";
export function resolve(specifier, context, next) { writeSync(1, specifier + "\\n"); return next(specifier, context); }`;
const FRAMEWORK = /^(?:ai|@google\/adk|langchain|mem0ai)(?=\/|$)|^@langchain(?=\/)/gm;

function frameworksLoadedBy(...entries) {
  const hook = join(tempFolder(), "hook.mjs");
  writeFileSync(hook, HOOK);
  const program = `(await import("node:module")).register(${JSON.stringify(pathToFileURL(hook))});
    for (const entry of ${JSON.stringify(entries)}) await import(entry);`;
  const resolved = execFileSync(process.execPath, ["--input-type=module", "-e", program], { encoding: "utf8" });
  return [...new Set(resolved.match(FRAMEWORK))];
}

test("the core and the client load no framework, and an adapter loads only its own", () => {
  expect(frameworksLoadedBy("agent-custody", "agent-custody/client")).toEqual([]);
  expect(frameworksLoadedBy("agent-custody/ai-sdk")).toEqual(["ai"]);
});

/** A project with our build, and frameworks that have a version and nothing else. */
function projectWith(versions) {
  const folder = tempFolder();
  const modules = join(folder, "node_modules");
  for (const file of ["package.json", "dist/chunks", "dist/integrations"])
    cpSync(path(file), join(modules, "agent-custody", file), { recursive: true });
  for (const name of ["zod", "lru-cache", "stemmer"]) symlinkSync(path(`node_modules/${name}`), join(modules, name));
  for (const [name, version] of Object.entries(versions)) {
    const exports = { ".": "./index.js", "./package.json": "./package.json", "./*": "./index.js" };
    mkdirSync(join(modules, name), { recursive: true });
    writeFileSync(join(modules, name, "package.json"), JSON.stringify({ version, type: "module", exports }));
    writeFileSync(join(modules, name, "index.js"), `export const version = "${version}";`);
  }
  return folder;
}

test.each([
  ["ai-sdk", { ai: "8.0.0" }, "supports ai from 6.0 to 7.x, but 8.0.0 is installed. Run: npm install ai@7"],
  ["adk", { "@google/adk": "1.6.0" }, "supports @google/adk from 2.0 to 2.x, but 1.6.0 is installed"],
  [
    "langchain",
    { "@langchain/core": "1.1.9", langchain: "1.2.0", "@langchain/langgraph": "1.0.0" },
    "supports @langchain/core from 1.5 to 1.x, but 1.1.9 is installed",
  ],
])("agent-custody/%s names a version that it does not support, in a bundle too", async (adapter, versions, message) => {
  const cwd = projectWith(versions);
  writeFileSync(join(cwd, "app.mjs"), `import "agent-custody/${adapter}";`);
  const outfile = join(tempFolder(), "bundle.cjs");
  await build({ entryPoints: [join(cwd, "app.mjs")], outfile, bundle: true, platform: "node", logLevel: "error" });
  for (const file of [join(cwd, "app.mjs"), outfile])
    expect(spawnSync(process.execPath, [file], { encoding: "utf8" }).stderr).toContain(`${adapter} ${message}`);
});

test("versions are compared as numbers", () => {
  const check = (version) => () => checkPeerVersion("It", "peer", version, { from: "1.5", upTo: 2 });
  for (const version of ["1.5.0", "1.10.0", "2.0.0-beta.1"]) expect(check(version)).not.toThrow();
  for (const version of ["1.4.99", "0.9.0", "3.0.0", "10.0.0"]) expect(check(version)).toThrow(/from 1.5 to 2.x/);
});
