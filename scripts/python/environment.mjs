// The virtual environment of the Python tests and checks. Run as a script, it makes the environment if it can.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const LOCK = join(ROOT, "python/requirements-test.txt");
const GIVEN = process.env.CUSTODY_TEST_VENV;
const FOLDER = resolve(GIVEN || join(ROOT, "python/.venv"));
/** A copy of the lock, written once everything in it is installed. */
const INSTALLED = join(FOLDER, "installed.txt");
/** The frameworks need 3.11. The package itself does not. */
const INTERPRETERS = ["python3", "python", "python3.14", "python3.13", "python3.12", "python3.11"];

export const programIn = (folder, name) =>
  process.platform === "win32" ? join(folder, "Scripts", `${name}.exe`) : join(folder, "bin", name);

export const program = (name) => programIn(FOLDER, name);

export const isReady = () =>
  existsSync(program("python")) &&
  Boolean(GIVEN || (existsSync(INSTALLED) && readFileSync(INSTALLED).equals(readFileSync(LOCK))));

const run = (file, ...args) => execFileSync(file, args, { stdio: "inherit" });

function isRecent(python) {
  try {
    execFileSync(python, ["-c", "import sys, ensurepip; sys.exit(sys.version_info < (3, 11))"], { stdio: "ignore" });
    return true;
  } catch {
    return false;
  }
}

export function makeEnvironment() {
  if (isReady()) return;
  if (GIVEN) throw new Error(`CUSTODY_TEST_VENV names ${FOLDER}, which is not a virtual environment.`);
  const python = INTERPRETERS.find(isRecent);
  if (!python) throw new Error("Python 3.11 or later, with its venv module, was not found.");
  console.warn(`Installing the Python tests' packages in ${FOLDER}`);
  run(python, "-m", "venv", "--clear", FOLDER);
  const pipInstall = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--retries=2"];
  run(program("python"), ...pipInstall, "--constraint", LOCK, "uv");
  try {
    run(program("uv"), "pip", "install", "--quiet", "--python", program("python"), "--requirement", LOCK);
  } catch {
    // uv is many times quicker, but it does not read pip's settings, which may name the only registry in reach.
    run(program("python"), ...pipInstall, "--requirement", LOCK);
  }
  writeFileSync(INSTALLED, readFileSync(LOCK));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  try {
    makeEnvironment();
  } catch (error) {
    // The tests that need it then skip or, under CI, fail.
    console.warn(`The Python tests' environment could not be made. ${error.message}`);
  }
}
