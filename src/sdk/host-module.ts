import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { CustodyError, messageOf } from "../core/errors.js";

/** Runs a module that the host named, and returns its default export. `what` is the option that named it. */
export async function defaultExportOf(file: string, what: string): Promise<unknown> {
  try {
    return ((await import(pathToFileURL(resolve(file)).href)) as { default?: unknown }).default;
  } catch (cause) {
    throw new CustodyError("invalid-input", `--${what}: ${file} could not be loaded: ${messageOf(cause)}`, {
      cause,
    });
  }
}
