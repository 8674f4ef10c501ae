import type { Custody } from "../api/custody.js";
import type { StoreOptions } from "../engine/options.js";
import { custodyOver } from "./handle.js";
import { openWithMirrors } from "./open-with-mirrors.js";
import { catalogOf } from "./operations/catalog.js";

/** Opens a store in this process, and creates it on first use. */
export async function openCustody(options: StoreOptions = {}): Promise<Custody> {
  // A faulty operation must fail before a store is opened that nobody could close.
  catalogOf(options ?? {});
  const engine = await openWithMirrors(options);
  return custodyOver(engine.as(), engine.close, options);
}
