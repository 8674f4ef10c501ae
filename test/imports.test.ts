import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { checkImports, WRITING_METHODS } from "../scripts/check-imports.mjs";
import { openNew, tempFolder } from "./support/stores.js";

function tree(files) {
  const root = tempFolder();
  const base = { "engine/grants.ts": "export const give = 1;", "store/sql.ts": "export type Sql = string;" };
  for (const [file, text] of Object.entries<string>({ ...base, ...files })) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), text);
  }
  return root;
}

test("the product keeps to its layout", async () => {
  expect(await checkImports("src")).toEqual([]);
});

test("types, comments and local names reach nothing", async () => {
  const text = `import type { give } from "../engine/grants.js";
    // reader.revoke(); import(name);
    export const f = async (reader, grant, process) => [grant, process, reader.trust.list(), await import("ai")];`;
  expect(await checkImports(tree({ "drafts/a.ts": text }))).toEqual([]);
});

test.each([
  ["directly", 'import { give } from "../engine/grants.js";', "drafts/a.ts -> engine/grants.ts"],
  ["for a side effect", 'import "../engine/grants.js";', "drafts/a.ts -> engine/grants.ts"],
  ["transitively", 'import "../core/b.js";', "drafts/a.ts -> core/b.ts -> engine/grants.ts"],
  ["by re-export", 'export { give } from "../engine/grants.js";', "drafts/a.ts -> engine/grants.ts"],
  ["by a wildcard re-export", 'export * from "../engine/grants.js";', "drafts/a.ts -> engine/grants.ts"],
  ["by dynamic import", 'export const f = () => import("../engine/grants.js");', "drafts/a.ts -> engine/grants.ts"],
  ["by a computed import", "export const f = (name) => import(name);", "a computed import"],
  ["by a joined import", 'export const f = (name) => import("../engine/" + name);', "a computed import"],
  ["by the package's own name", 'import "agent-custody";', "drafts/a.ts -> agent-custody"],
  ["through a driver", 'import "better-sqlite3";', "drafts/a.ts -> better-sqlite3"],
  ["by require", "export const f = (name) => require(name);", "uses require"],
  ["over HTTP", "export const f = (url) => fetch(url);", "uses fetch"],
  ["by a method", "export const f = (r) => r.trust.grant({});", "writing method grant"],
  ["by a quoted method", 'export const f = (r) => r.review?.["approve"]({});', "writing method approve"],
  ["by a destructured method", "export const f = ({ revoke: go }) => go({});", "writing method revoke"],
  ["by making a plan", "export const f = (r) => r.actions.plan([]);", "writing method plan"],
  ["by a computed method", "export const f = (r, name) => r[name]({});", "computed name"],
])("drafts cannot reach a writer %s", async (_how, text, breach) => {
  const relay = text.includes("core/b") && { "core/b.ts": 'export { give } from "../engine/grants.js";' };
  expect((await checkImports(tree({ "drafts/a.ts": text, ...relay }))).join("\n")).toContain(breach);
});

test.each([
  ["store/a.ts", 'import "../engine/grants.js";', "which is above it"],
  ["api/a.ts", 'import type { Sql } from "../store/sql.js";', "which is above it"],
  ["server/a.ts", 'import "../store/sql.js";', "never touches the store"],
  ["core/a.ts", 'import "node:fs";', "free of I/O"],
  ["core/a.ts", "export const now = Date.now();", "reads a clock"],
  ["ledger/a.ts", "export const now = new Date();", "reads a clock"],
  ["extras/a.ts", "export {};", "in no layer"],
])("%s may not hold %s", async (file, text, breach) => {
  expect(await checkImports(tree({ [file]: text }))).toEqual([expect.stringContaining(breach)]);
});

test("a breach fails the script", () => {
  const root = tree({ "drafts/a.ts": 'import "../engine/grants.js";' });
  const { status, stderr } = spawnSync(process.execPath, ["scripts/check-imports.mjs", root], { encoding: "utf8" });
  expect([status, stderr]).toEqual([1, expect.stringContaining("may write")]);
});

test("every method of a store is known to read or to write", async () => {
  const custody = await openNew("sqlite");
  const methodsOf = (value) =>
    Object.entries(value).flatMap(([name, member]) =>
      typeof member === "function" ? name : member instanceof Object ? methodsOf(member) : [],
    );
  const reads =
    "conversation list why show activity graph tools current diff groups entries prove verify export status checkCitations";
  const methods = [...methodsOf(custody), ...methodsOf(custody.conversation({ id: "c", scope: "acme" }))];
  expect(methods.filter((name) => ![...WRITING_METHODS, ...reads.split(" ")].includes(name))).toEqual([]);
});
