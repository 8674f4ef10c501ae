import { execFile } from "node:child_process";
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { tempFolder } from "./support/stores.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const run = promisify(execFile);

test("the files that .dockerignore lets into an image are enough to build the command", async () => {
  const cwd = tempFolder();
  for (const [, path] of readFileSync(join(root, ".dockerignore"), "utf8").matchAll(/^!(.+)$/gm))
    cpSync(join(root, path!), join(cwd, path!), { recursive: true });
  symlinkSync(join(root, "node_modules"), join(cwd, "node_modules"));
  await run("npm", ["run", "prepare"], { cwd });
  expect((await run(process.execPath, ["dist/cli/main.js", "serve", "--help"], { cwd })).stdout).toContain("--bind");
});
