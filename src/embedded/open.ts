import type { Custody } from "../api/custody.js";
import { custodyOver } from "../api/facade.js";
import { catalogOf } from "../api/operations/catalog.js";
import { openWithMirrors } from "./mirrored.js";
import type { StoreOptions } from "./options.js";

/** Opens a store in this process, and creates it on first use. */
export async function openCustody(options: StoreOptions = {}): Promise<Custody> {
  // A faulty operation must fail before a store is opened that nobody could close.
  catalogOf(options ?? {});
  const engine = await openWithMirrors(options);
  return custodyOver(engine.as(), engine.close, options);
}
