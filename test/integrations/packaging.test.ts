import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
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
