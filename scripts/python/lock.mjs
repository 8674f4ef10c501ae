// Pins the packages of the Python tests anew, after a change to pyproject.toml. With --upgrade, it takes the newest.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { makeEnvironment, program, ROOT } from "./environment.mjs";

makeEnvironment();
const what = ["pyproject.toml", "--all-extras", "--group=test", "--universal", "--python-version=3.11"];
const form = ["--no-annotate", "--custom-compile-command=npm run lock:python", "--output-file=requirements-test.txt"];
execFileSync(program("uv"), ["pip", "compile", "--quiet", ...what, ...form, ...process.argv.slice(2)], {
  cwd: join(ROOT, "python"),
  stdio: "inherit",
});
