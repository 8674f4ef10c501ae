import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, test, vi } from "vitest";
import * as drafts from "../src/drafts/index.js";
import { openNew, tempFolder } from "./support/stores.js";

// Each role hands back what it was given.
vi.mock("../src/drafts/reviewer.js", () => ({ draftReview: async (reader) => reader }));
vi.mock("../src/drafts/onboarding.js", () => ({ draftGrant: async (reader) => reader }));
vi.mock("../src/drafts/escalation.js", () => ({ draftNotice: async (reader) => reader }));

function project(sources: Record<string, string>) {
  const root = tempFolder();
  for (const [file, text] of Object.entries(sources)) {
    mkdirSync(dirname(join(root, "src", file)), { recursive: true });
    writeFileSync(join(root, "src", file), text);
  }
  return root;
}

function checkLayout(source: string) {
  const { status, stderr } = spawnSync(process.execPath, ["scripts/check-imports.mjs", source], { encoding: "utf8" });
  return { status, breaches: stderr.split("\n").filter(Boolean) };
}

test("the product keeps to its layout", () => {
  expect(checkLayout("src")).toEqual({ status: 0, breaches: [] });
});

test.each([
  ["an import from above", { "store/a.ts": 'import "../engine/b.js";' }, "which is above it"],
  ["a type from above", { "api/a.ts": 'import type { Sql } from "../store/b.js";' }, "which is above it"],
  ["a re-export from above", { "core/a.ts": 'export * from "../index.js";' }, "which is above it"],
  ["a dynamic import from above", { "core/a.ts": 'await import(\n"../engine/b.js");' }, "which is above it"],
  ["an interface that uses the store", { "server/a.ts": 'import "../store/b.js";' }, "only the engine"],
  ["a folder in no layer", { "extras/a.ts": "export {};" }, "in no layer"],
  [
    "a cycle within a layer",
    { "core/a.ts": 'import "../ledger/b.js";', "ledger/deep/c.ts": 'import "../../core/d.js";' },
    "cycle: core/a.ts imports ledger/b.js, and ledger/deep/c.ts imports core/d.js",
  ],
  [
    "a cycle of three subjects, closed by a type",
    {
      "engine/a/x.ts": 'import "../b/x.js";',
      "engine/b/x.ts": 'import "../c/x.js";',
      "engine/c/x.ts": 'type A = import("../a/y.js").A;',
    },
    "Folders form a cycle",
  ],
])("the layout check refuses %s", (_what, sources, breach) => {
  const result = checkLayout(join(project(sources), "src"));
  expect(result).toEqual({ status: 1, breaches: [expect.stringContaining(breach)] });
});

const IO = "I/O";
const CLOCK = "reads a clock";
const WRITER = "could write";
const RESTRICTED = [
  ["core", 'import "node:fs";', IO],
  ["core", 'import "fs/promises";', IO],
  ["ledger", 'export { default } from "@scope/driver";', IO],
  ["api", 'import "../platform/manifest.js";', IO],
  ["core", "process.exit();", IO],
  ["core", "Date.now();", CLOCK],
  ["ledger", "new Date();", CLOCK],
  ["ledger", "Date();", CLOCK],
  ["core", "performance.now();", CLOCK],
  ["drafts", 'import { give } from "../engine/grants.js";', WRITER],
  ["drafts", 'import "../engine/grants.js";', WRITER],
  ["drafts", 'export { give } from "../engine/grants.js";', WRITER],
  ["drafts", 'export * from "../index.js";', WRITER],
  ["drafts", 'await import("../sdk/open.js");', WRITER],
  ["drafts", 'import "agent-custody";', WRITER],
  ["drafts", 'import "better-sqlite3";', WRITER],
  ["drafts", "await import(name);", "literal name"],
  ["drafts", 'await import("../engine/" + name);', "literal name"],
  ["drafts", "import.meta.resolve(name);", "literal name"],
  ["drafts", "require(name);", IO],
  ["drafts", "eval(code);", IO],
  ["drafts", "new Function(code);", IO],
  ["drafts", "fetch(url);", IO],
  ["drafts", "globalThis.fetch(url);", IO],
];
const HARMLESS = `import type { Grant } from "../api/trust.js";
  // import(name); Date.now();
  export const f = async (process: Grant) => [process, new Date(0), Date.parse(""), await import("ai")];`;

test("Biome keeps I/O and clocks out of the pure folders, and writers out of drafts", () => {
  const cases = RESTRICTED.map(([folder, text, breach], i) => ({ file: `${folder}/case-${i}.ts`, text, breach }));
  const root = project({
    ...Object.fromEntries(cases.map(({ file, text }) => [file, text])),
    "drafts/harmless.ts": HARMLESS,
    "engine/free.ts": 'import "node:fs";\nDate.now();',
  });
  for (const path of ["biome.json", ".gitignore", "scripts/lint"]) cpSync(path, join(root, path), { recursive: true });
  const { status, stderr } = spawnSync(resolve("node_modules/.bin/biome"), ["lint", "--max-diagnostics=none", "src"], {
    cwd: root,
    encoding: "utf8",
  });
  const reportsOn = (file) => stderr.split(/^(?=src\/)/m).filter((report) => report.startsWith(`src/${file}`));
  expect(status).toBe(1);
  expect(cases.filter(({ file, breach }) => !reportsOn(file).join().includes(breach))).toEqual([]);
  expect([...reportsOn("drafts/harmless.ts"), ...reportsOn("engine/free.ts")]).toEqual([]);
});

test("a draft is given three reads, and nothing else of the handle", async () => {
  const custody = await openNew("sqlite");
  const read = expect.any(Function);
  expect(Object.keys(drafts)).toHaveLength(3);
  for (const draft of Object.values<any>(drafts)) {
    const given = await draft(custody, {});
    expect(given).toEqual({ review: { show: read }, trust: { list: read }, incidents: { show: read } });
  }
});
