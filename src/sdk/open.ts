import type { Custody } from "../api/custody.js";
import type { StoreOptions } from "../engine/options.js";
import { warn } from "../platform/warn.js";
import { custodyOver } from "./handle.js";
import { attachLearner, checkLearner } from "./learning/attach.js";
import { openWithMirrors } from "./open-with-mirrors.js";
import { catalogOf } from "./operations/catalog.js";

/** Opens a store in this process, and creates it on first use. */
export async function openCustody(options: StoreOptions = {}): Promise<Custody> {
  // A faulty operation must fail before a store is opened that nobody could close.
  catalogOf(options ?? {});
  const learner = attachLearner(checkLearner(options?.learner, "openCustody"), options?.onError ?? warn);
  const engine = await openWithMirrors(options);
  if (options.onEvent) await engine.alerts.watch(options.onEvent);
  return custodyOver(learner.around(engine.as()), () => learner.close().then(engine.close), options, learner);
}
