import { execFile } from "node:child_process";
import { join } from "node:path";
import { isReady, program, ROOT } from "../../scripts/python/environment.mjs";
import { available } from "./needs.js";

export { program, ROOT };

export const hasPython = () => available('the Python environment that "npm test" makes', isReady());

/** Makes Python import this checkout's package, and start this checkout's server. */
export const PYTHON_ENV = {
  PYTHONPATH: join(ROOT, "python/src"),
  CUSTODY_COMMAND: join(ROOT, "dist/cli/main.js"),
  // Without bytecode, every process would spend seconds compiling the frameworks again.
  PYTHONDONTWRITEBYTECODE: "",
  PYTHONPYCACHEPREFIX: join(ROOT, "node_modules/.cache/python"),
};

/** What a program printed. If it fails, that is in the error. */
export const outputOf = (file: string, args: string[], options = {}) =>
  new Promise<string>((resolve, reject) =>
    execFile(file, args, { cwd: ROOT, maxBuffer: 2 ** 26, ...options }, (error, stdout) =>
      error ? reject(new Error(`${error.message}\n${stdout}`)) : resolve(String(stdout)),
    ),
  );

/** Runs the environment's Python, in the root of the checkout. */
export const python = (args: string[], env = {}) =>
  outputOf(program("python"), args, { env: { ...process.env, ...PYTHON_ENV, ...env } });
