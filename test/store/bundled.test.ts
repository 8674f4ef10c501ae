import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { path } from "../cli/support.js";
import { tempFolder } from "../support/stores.js";

/** 70,000 entries are enough for `verify` to want threads. */
const application = (entries) => `
  import { openCustody } from ${JSON.stringify(path("dist/index.js"))};
  async function main() {
    const custody = await openCustody({ store: "store" });
    const chat = custody.conversation({ id: "c", scope: "acme", user: "u" });
    await chat.witness({ kind: "user", text: "I am Zelda Quorn." });
    await chat.remember({ content: "I am Zelda Quorn." });
    const { scrubbed } = await custody.erase({ user: "u", reason: "asked" });
    const other = custody.conversation({ id: "other", scope: "acme" });
    for (let n = 0; n < ${entries}; n += 1000)
      await Promise.all(Array.from({ length: 1000 }, () => other.remember({})));
    const { ok, entries } = await custody.verify({ ledgerOnly: true });
    console.log(JSON.stringify({ scrubbed, ok, entries }));
    await custody.close();
  }
  main();`;

const REQUIRE =
  'import { createRequire as requireFor } from "node:module"; const require = requireFor(import.meta.url);';

test.each([
  ["an ES module", { format: "esm", banner: { js: REQUIRE }, external: ["better-sqlite3", "pg"] }, "mjs", 70_000],
  ["CommonJS", { format: "cjs", external: ["better-sqlite3", "pg"] }, "cjs", 0],
  ["one that holds the driver too", { format: "cjs", external: ["pg"] }, "cjs", 0],
] as [string, any, string, number][])("a bundle erases and verifies, as %s", async (_, shape, ending, entries) => {
  const cwd = tempFolder();
  symlinkSync(path("node_modules"), join(cwd, "node_modules"));
  // Where a bundled driver looks for its native part.
  symlinkSync(path("node_modules/better-sqlite3/build"), join(cwd, "build"));
  const outfile = join(cwd, `app.${ending}`);
  const stdin = { contents: application(entries), resolveDir: cwd };
  await build({ stdin, outfile, bundle: true, platform: "node", logLevel: "error", ...shape });
  const result = JSON.parse(execFileSync(process.execPath, [outfile], { cwd, encoding: "utf8" }));
  expect(result).toMatchObject({ scrubbed: true, ok: true });
  expect(result.entries).toBeGreaterThan(entries);
});
