import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { programIn } from "../../scripts/python/environment.mjs";
import { hasPython, outputOf, PYTHON_ENV, program, python, ROOT } from "../support/python.js";
import { tempFolder } from "../support/stores.js";

const PAGE = readFileSync(join(ROOT, "docs/reference/python.md"), "utf8");
const [, example, printed] = /^```python run\n(.*?)^```\n+```text output\n(.*?)^```/ms.exec(PAGE)!;

async function wheel() {
  const folder = tempFolder();
  await python(["-m", "pip", "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", folder, "./python"]);
  return join(folder, readdirSync(folder)[0]!);
}

/** A repository of the files as they are now, since the checkout's own commits may lag behind them. */
async function gitUrl() {
  const cwd = tempFolder();
  const filter = (path) => !/[\\/](\.venv|\.\w+_cache|__pycache__)$/.test(path);
  cpSync(join(ROOT, "python"), join(cwd, "python"), { recursive: true, filter });
  const settings = ["user.name=Test", "user.email=test@example.com", "commit.gpgsign=false"].flatMap((s) => ["-c", s]);
  for (const words of [["init"], ["add", "."], ["commit", "--message=Package"]])
    await outputOf("git", [...settings, ...words], { cwd });
  return `git+${pathToFileURL(cwd)}#subdirectory=python`;
}

describe.skipIf(!hasPython())("installed in a new environment, the package runs its page's first example", () => {
  test.each([
    ["a wheel", wheel],
    ["a git URL", gitUrl],
  ])("from %s", async (_, requirement) => {
    const [venv, cwd] = [tempFolder(), tempFolder()];
    const installed = programIn(venv, "python");
    await python(["-m", "venv", "--without-pip", venv]);
    const pinned = ["--constraint", "python/requirements-test.txt", "--no-compile"];
    await outputOf(program("python"), ["-m", "pip", "--python", installed, "install", ...pinned, await requirement()]);

    // As "npm link" leaves it.
    symlinkSync(PYTHON_ENV.CUSTODY_COMMAND, join(cwd, "custody"));
    const env = { PATH: cwd + delimiter + process.env.PATH };
    expect(await outputOf(installed, ["-c", example!], { cwd, env })).toBe(printed);
    const files = "import importlib.metadata as m; print(*m.files('custody-sdk'))";
    expect(await outputOf(installed, ["-c", files], { cwd, env })).toContain("custody_sdk/py.typed");
  });
});

test.skipIf(!hasPython())("the examples of its page pass a strict type check", async () => {
  const folder = tempFolder();
  for (const [index, [, code]] of [...PAGE.matchAll(/^```python run\n(.*?)^```/gms)].entries())
    writeFileSync(join(folder, `example_${index}.py`), code!);
  expect(await python(["-m", "mypy", "--strict", folder])).toMatch(/^Success/);
});
