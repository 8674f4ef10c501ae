import type { Alert } from "../../api/alerts.js";
import { sees } from "../../core/caller.js";
import { findJump } from "../../core/refusal-jump.js";
import { within } from "../../core/scope.js";
import type { Incident, Selector } from "../../core/selector.js";
import { DAY, isoTime } from "../../core/time.js";
import type { AlertStateRow } from "../../store/alert-tables.js";
import { yieldToEventLoop } from "../../store/database.js";
import type { Rules } from "../../store/queries/rules.js";
import type { Store } from "../../store/store.js";
import { type Cause, causeOf, lastCause } from "./cause.js";
import { readRefusedSources, type TallySamples } from "./source-history.js";

const LEAST_REFUSED = 5;
/** One model that retries a faulty call can be refused five times in a moment. */
const LEAST_REFUSED_OF_NO_TOOL = 20;
/** An alert outlasts its last sighting by this, so that a source that is bad in bursts raises one. */
const LINGERS = DAY;

const covers = (outer: string | null | undefined, inner: string | null): boolean =>
  !outer || (inner !== null && within(outer, inner));

function takesWholeTool({
  tool: _tool,
  scope: _scope,
  since: _since,
  strict: _strict,
  until,
  ...narrowing
}: Selector): boolean {
  return until === null && Object.values(narrowing).every((value) => value === undefined);
}

/** Until when the standing incidents have dealt with a source in a scope: for ever, if one takes all that it returns. */
function answeredUntil(incidents: readonly Incident[], source: string, scope: string | null): number {
  const times = incidents
    .filter(({ lifted, selector }) => !lifted && selector.tool === source && covers(selector.scope, scope))
    .map(({ selector, history }) => (takesWholeTool(selector) ? Infinity : (history.at(-1)?.at ?? 0)));
  return times.reduce((latest, time) => Math.max(latest, time), 0);
}

const isAnswered = ({ sources: [source = ""], scope, since }: Alert, incidents: readonly Incident[]): boolean =>
  answeredUntil(incidents, source, scope) >= Date.parse(since as string);

export interface Jumps {
  causes: Cause[];
  /** The ids of those that only linger. */
  lingering: Set<string>;
}

/** A jump keeps the start and the counts that it was first recorded with, which later looks could only blur. */
export async function findJumps(
  store: Store,
  scopes: readonly string[] | undefined,
  { policy, incidents }: Rules,
  states: readonly AlertStateRow[],
  samples?: TallySamples,
): Promise<Jumps> {
  const recorded = states
    .flatMap((state) => (state.seen === null ? [] : { cause: lastCause(state), seen: state.seen }))
    .filter(({ cause: { alert } }) => alert.jump && sees({ scopes }, alert.scope ?? undefined));
  // Two alerts of one source are at least a day apart, so a dismissal of the first never hides the second.
  const foundOn = isoTime(store.clock()).slice(0, 10);
  const found = new Map<string, Cause>();
  for (const { source, isTool, ...history } of await readRefusedSources(store, scopes, policy, samples)) {
    await yieldToEventLoop();
    // Or the refusals of an answered jump would date the next one before its answer.
    const answered = answeredUntil(incidents, source, null);
    const splits = history.splits.filter(({ since }) => since > answered);
    const jump = findJump({ ...history, splits }, isTool ? LEAST_REFUSED : LEAST_REFUSED_OF_NO_TOOL);
    if (!jump) continue;
    const { scope = null, refused: count, total, usualRate } = jump;
    const since = isoTime(jump.since);
    const facts = { count, since, scope, sources: [source], jump: { total, usualRate, isTool } };
    const known = recorded.find(({ cause: { alert } }) => alert.sources[0] === source && covers(alert.scope, scope));
    const cause = known?.cause ?? causeOf(store, { kind: "refusals-jumped", ...facts }, [foundOn], [source, scope]);
    found.set(cause.alert.id, cause);
  }
  const lingering = recorded
    .filter(({ cause, seen }) => !found.has(cause.alert.id) && store.clock() - seen < LINGERS)
    .map(({ cause }) => cause);
  return {
    causes: [...found.values(), ...lingering].filter(({ alert }) => !isAnswered(alert, incidents)),
    lingering: new Set(lingering.map(({ alert }) => alert.id)),
  };
}
