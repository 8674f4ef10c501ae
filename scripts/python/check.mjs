// Lints all Python, and checks the types of the package. With --write, it fixes what it can first.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { makeEnvironment, program, ROOT } from "./environment.mjs";

function run(folder, name, ...args) {
  const { status, error } = spawnSync(program(name), args, { cwd: join(ROOT, folder), stdio: "inherit" });
  if (error) throw error;
  if (status !== 0) process.exitCode = 1;
}

makeEnvironment();
const write = process.argv.includes("--write");
run(".", "ruff", "format", "--quiet", ...(write ? [] : ["--diff"]));
run(".", "ruff", "check", "--quiet", ...(write ? ["--fix"] : []));
run("python", "mypy");
