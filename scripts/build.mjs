import { execFileSync } from "node:child_process";
import { chmodSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildCommand } from "./build-command.mjs";
import { buildConsole } from "./build-console.mjs";
import { buildLibrary } from "./build-library.mjs";
import { buildFieldDocs } from "./field-docs.mjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const run = (...args) => execFileSync(process.execPath, args, { stdio: "inherit" });
const folderOf = (name) => dirname(createRequire(import.meta.url).resolve(`${name}/package.json`));
/** biome.json keeps I/O and clocks out of these, and writers out of drafts. */
const RESTRICTED = ["src/core", "src/ledger", "src/api", "src/drafts"];

try {
  run("scripts/check-imports.mjs");
  run(join(folderOf("@biomejs/biome"), "bin/biome"), "lint", "--diagnostic-level=error", ...RESTRICTED);
  rmSync("dist", { recursive: true, force: true });
  // The library's types only. What only the command uses needs packages that exist only in its bundle.
  run(join(folderOf("typescript"), "bin/tsc"), "--project", "tsconfig.build.json", "--emitDeclarationOnly");
} catch {
  // The child has already said what is wrong.
  process.exit(1);
}
buildFieldDocs();
await Promise.all([buildLibrary(), buildCommand(), buildConsole()]);
chmodSync("dist/cli/main.js", 0o755);
const { policyJsonSchema } = await import("../dist/core/policy-schema.js");
writeFileSync("dist/policy.schema.json", `${JSON.stringify(policyJsonSchema(), null, 2)}\n`);
