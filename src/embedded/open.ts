import type { Custody } from "../api/custody.js";
import { custodyOver } from "../api/facade.js";
import { openEngine } from "./engine.js";
import type { StoreOptions } from "./options.js";

/** Opens a store in this process, and creates it on first use. */
export async function openCustody(options: StoreOptions = {}): Promise<Custody> {
  const engine = await openEngine(options);
  return custodyOver(engine.as(), engine.close);
}
