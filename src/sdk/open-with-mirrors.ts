import { type Engine, type OnDamage, openEngine } from "../engine/engine.js";
import type { StoreOptions } from "../engine/options.js";
import { warn } from "../platform/warn.js";
import { attachMirrors } from "./mirrors/attach.js";
import { checkMirrors } from "./mirrors/check.js";

/** An engine whose every caller gets the mirrors of these options. With none, it is the engine itself. */
export async function openWithMirrors(options: StoreOptions, onDamage?: OnDamage): Promise<Engine> {
  const mirrors = checkMirrors(options?.mirrors, "openCustody");
  const engine = await openEngine(options, onDamage);
  if (mirrors.length === 0) return engine;
  const { onError = warn } = options;
  const readOnly = engine.whyReadOnly() !== undefined;
  const attached = await attachMirrors(engine.as(), mirrors, { readOnly, onError }).catch(async (error: unknown) => {
    await engine.close();
    throw error;
  });
  let closing: Promise<void> | undefined;
  return {
    ...engine,
    as: (caller) => attached.around(engine.as(caller)),
    close: () => (closing ??= attached.close().then(engine.close)),
  };
}
