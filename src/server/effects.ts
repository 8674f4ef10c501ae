import { CALLS, type Call } from "../api/calls.js";
import type { Decision } from "../api/conversation.js";
import type { Authenticator } from "./authenticator.js";
import type { Metrics } from "./metrics.js";
import type { Turns } from "./turns/turn.js";

/** Follows up the declared effects of each call, whichever route it came by. */
export function withEffects(call: Call, authenticator: Authenticator, metrics: Metrics, turns: Turns): Call {
  return async (name, input) => {
    const result = await call(name, input);
    const { effects } = CALLS[name];
    if (effects.includes("ends-tokens")) authenticator.forget();
    if (effects.includes("erases-text") && !(input as { preview?: boolean }).preview) turns.forget();
    if (effects.includes("decides")) metrics.decided(result as Decision);
    return result;
  };
}
