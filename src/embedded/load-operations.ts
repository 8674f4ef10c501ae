import { catalogOf } from "../api/operations/catalog.js";
import type { ActionOptions } from "../api/operations/define.js";
import { CustodyError } from "../core/errors.js";
import { defaultExportOf } from "./host-module.js";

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
