import type { ActionOptions } from "../api/operations.js";
import { CustodyError } from "../core/errors.js";
import { defaultExportOf } from "./host-module.js";
import { catalogOf } from "./operations/catalog.js";

/** Runs a module whose default export is `{ operations, host }`. */
export async function loadOperations(file: string): Promise<ActionOptions> {
  const exported = (await defaultExportOf(file, "operations")) as ActionOptions | undefined;
  if (!Array.isArray(exported?.operations)) {
    throw new CustodyError("invalid-input", `${file} must end with: export default { operations: [...], host };`);
  }
  const options = { operations: exported.operations, host: exported.host };
  catalogOf(options);
  return options;
}
