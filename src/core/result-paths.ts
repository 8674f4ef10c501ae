import { EACH, type PathStep, pathOf } from "./field-paths.js";
import { LIMITS } from "./limits.js";
import { childrenOf, stringIn } from "./text/json-view.js";
import { payloadOf } from "./text/payload.js";

export interface PathSeen {
  path: string;
  /** The value, if it is a string. */
  text: string | undefined;
}

function* pathsBelow(view: string, steps: readonly PathStep[]): Generator<PathSeen> {
  if (!/^[[{]/.test(view)) return yield { path: pathOf(steps), text: stringIn(view) };
  if (steps.length === LIMITS.pathSteps) return;
  for (const { name, value } of childrenOf(view)) yield* pathsBelow(value, [...steps, name ?? EACH]);
}

/** Every single value of a JSON result, with the path by which a rule would name it. */
export function pathsIn(result: string): Iterable<PathSeen> {
  const payload = payloadOf(result);
  return payload ? pathsBelow(payload.view, []) : [];
}
