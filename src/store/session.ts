import type { Caller } from "../core/caller.js";
import type { Store } from "./store.js";

/** What every use case is given. */
export interface Session {
  store: Store;
  caller: Caller;
}
