// Packs the package, and uses it in projects outside the checkout. Name checks as arguments to run only those.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { checkBundlers } from "./package/bundlers.mjs";
import { checkContents } from "./package/contents.mjs";
import { checkAiSdk6, checkUnsupported } from "./package/frameworks.mjs";
import { root } from "./package/project.mjs";
import { checkRuntimes } from "./package/runtimes.mjs";

const CHECKS = {
  contents: checkContents,
  runtimes: checkRuntimes,
  unsupported: checkUnsupported,
  "ai-6": checkAiSdk6,
  bundlers: checkBundlers,
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(CHECKS);
const unknown = names.find((name) => !Object.hasOwn(CHECKS, name));
if (unknown) throw new Error(`There is no check named ${unknown}. Use any of: ${Object.keys(CHECKS).join(", ")}.`);

const folder = mkdtempSync(join(tmpdir(), "custody-package-"));

async function check(name, tarball) {
  try {
    console.log(`${name}: ${await CHECKS[name](tarball, join(folder, name))}`);
  } catch (error) {
    console.error(`${name} failed.\n${error.stdout ?? ""}${error.stack}`);
    process.exitCode = 1;
  }
}

try {
  execFileSync("npm", ["pack", "--silent", "--pack-destination", folder], {
    cwd: root,
    stdio: ["ignore", "ignore", "inherit"],
  });
  const tarball = join(folder, readdirSync(folder)[0]);
  await Promise.all(names.map((name) => check(name, tarball)));
} finally {
  rmSync(folder, { recursive: true, force: true });
}
