import type { Custody } from "../api/custody.js";
import type { StoreOptions } from "../engine/options.js";
import { outsideTrace } from "../platform/telemetry.js";
import { warn } from "../platform/warn.js";
import { custodyOver } from "./handle.js";
import { attachLearner, checkLearner } from "./learning/attach.js";
import { openWithMirrors } from "./open-with-mirrors.js";
import { catalogOf } from "./operations/catalog.js";
import { withTelemetry } from "./telemetry.js";

/** Opens a store in this process, and creates it on first use. */
export async function openCustody(options: StoreOptions = {}): Promise<Custody> {
  // A faulty operation must fail before a store is opened that nobody could close.
  catalogOf(options ?? {});
  const learner = attachLearner(checkLearner(options?.learner, "openCustody"), options?.onError ?? warn);
  // A host may open the store in its first request, whose trace must not get all the later upkeep.
  const engine = await outsideTrace(() => openWithMirrors(options));
  if (options.onEvent) await outsideTrace(() => engine.alerts.watch(options.onEvent));
  const call = withTelemetry(learner.around(engine.as()), "library");
  return custodyOver(call, () => learner.close().then(engine.close), options, learner);
}
