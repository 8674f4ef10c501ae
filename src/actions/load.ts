import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { catalogOf } from "../api/operations/catalog.js";
import type { ActionOptions } from "../api/operations/define.js";
import { CustodyError, messageOf } from "../core/errors.js";

/** Runs a module whose default export is `{ operations, host }`. */
export async function loadOperations(file: string): Promise<ActionOptions> {
  let exported: ActionOptions | undefined;
  try {
    exported = ((await import(pathToFileURL(resolve(file)).href)) as { default?: ActionOptions }).default;
  } catch (cause) {
    throw new CustodyError("invalid-input", `The operations in ${file} could not be loaded: ${messageOf(cause)}`, {
      cause,
    });
  }
  if (!Array.isArray(exported?.operations)) {
    throw new CustodyError("invalid-input", `${file} must end with: export default { operations: [...], host };`);
  }
  const options = { operations: exported.operations, host: exported.host };
  catalogOf(options);
  return options;
}
