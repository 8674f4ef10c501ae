import type { Work } from "../../api/action-calls.js";
import type { Effect } from "../../api/actions.js";
import type { ApplyContext, Host, UndoContext } from "../../api/operations.js";
import { canonicalJson } from "../../core/canonical.js";
import type { Decoded } from "./check.js";
import { stopIfChanged } from "./previews.js";
import { asJson, clip, effectOf, problemOf, problemsIn, type Routine, Stop, stopIfAny, wait } from "./routine.js";

/** Where a plan runs. An external one has no host and no transaction. */
interface Setting {
  host?: Host;
  tx?: unknown;
  signal: AbortSignal;
  /** Called before each call that may change something. */
  writing?: () => void;
}

const CHANGED = "The data has changed since this step was applied, so undoing it would overwrite someone's work.";

function* forwards(
  steps: Decoded[],
  approved: string[] | null,
  context: ApplyContext,
  { writing }: Setting,
): Routine<Effect[]> {
  const effects: Effect[] = [];
  const previews = [...(approved ?? [])];
  for (const [index, { operation, input }] of steps.entries()) {
    stopIfAny(problemsIn(index, "check-failed", yield* wait(operation.check?.(input, context))));
    if (approved && operation.preview) previews[index] = clip(String(yield* wait(operation.preview(input, context))));
    // The steps before the last are rolled back, and the later previews need their changes.
    if (approved && index === steps.length - 1) stopIfChanged(previews, approved);
    writing?.();
    effects.push(effectOf(index, yield* wait(operation.apply(input, context))));
  }
  // In the shape in which the store keeps them: what it would refuse must fail before the host commits.
  return asJson({ effects }, "What the steps returned").effects;
}

/** The data as it stands. Without `current`, that is what `apply` finds when it runs again and is rolled back. */
function* standing(index: number, { operation, input }: Decoded, context: UndoContext, host?: Host): Routine<unknown> {
  if (operation.current) return yield* wait(operation.current(input, context));
  if (!host?.savepoint || context.before === null || context.after === null) {
    const message = `${operation.name} did not return both before and after, so it needs a current function to tell whether the data has changed since. Add one, and undo again.`;
    throw new Stop([problemOf(index, "error", message)]);
  }
  const rollBack = yield* wait(host.savepoint(context.tx));
  const { before } = effectOf(index, yield* wait(operation.apply(input, { ...context, key: "rehearsal" })));
  yield rollBack();
  return before;
}

function* backwards(steps: Decoded[], effects: Effect[], base: ApplyContext, setting: Setting): Routine<Effect[]> {
  for (const [index, step] of [...steps.entries()].reverse()) {
    const { operation, input } = step;
    if (!operation.undo) throw new Stop([problemOf(index, "error", `${operation.name} has no undo.`)]);
    const context = { ...base, ...(effects[index] as Required<Effect>) };
    const current = asJson((yield* standing(index, step, context, setting.host)) ?? null, "What current returned");
    if (canonicalJson(current) !== canonicalJson(context.after)) {
      const doubt = operation.current ? "" : ` If it has not, give ${operation.name} a current function.`;
      throw new Stop([problemOf(index, "changed-since", CHANGED + doubt)]);
    }
    setting.writing?.();
    stopIfAny(problemsIn(index, "check-failed", yield* wait(operation.undo(input, context))));
  }
  return [];
}

/** Runs a plan's steps or, for an undo, runs them backwards. */
export function perform(work: Work, steps: Decoded[], setting: Setting): Routine<Effect[]> {
  const { tx, signal } = setting;
  const context = { tx, user: work.user ?? undefined, scope: work.scope, key: work.key, signal };
  return work.undoes === null
    ? forwards(steps, work.approvedPreviews, context, setting)
    : backwards(steps, work.effects, context, setting);
}
