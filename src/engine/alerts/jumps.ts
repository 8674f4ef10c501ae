import type { Alert } from "../../api/alerts.js";
import { sees } from "../../core/caller.js";
import { findJump } from "../../core/refusal-jump.js";
import { within } from "../../core/scope.js";
import type { Incident } from "../../core/selector.js";
import { DAY, isoTime } from "../../core/time.js";
import type { AlertStateRow } from "../../store/alert-tables.js";
import type { Rules } from "../../store/queries/rules.js";
import type { Store } from "../../store/store.js";
import { alertOf, type Cause } from "./cause.js";
import { readRefusedSources, type TallySamples } from "./source-history.js";

const LEAST_REFUSED = 5;
/** One model that retries a faulty call can be refused five times in a moment. */
const LEAST_REFUSED_OF_NO_TOOL = 20;
/** An alert outlasts its last sighting by this, so that a source that is bad in bursts raises one. */
const LINGERS = DAY;

const covers = (outer: string | null | undefined, inner: string | null): boolean =>
  !outer || (inner !== null && within(outer, inner));

const isAnswered = ({ sources, scope, since }: Alert, incidents: readonly Incident[]): boolean =>
  incidents.some(
    ({ lifted, selector, history }) =>
      !lifted &&
      selector.tool === sources[0] &&
      covers(selector.scope, scope) &&
      history.some(({ at }) => at >= Date.parse(since as string)),
  );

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
    .flatMap(({ cause, seen }) => (seen === null ? [] : { cause: JSON.parse(cause) as Cause, seen }))
    .filter(({ cause: { alert } }) => alert.jump && sees({ scopes }, alert.scope ?? undefined));
  const found = new Map<string, Cause>();
  for (const { source, isTool, ...history } of await readRefusedSources(store, scopes, policy, samples)) {
    const jump = findJump(history, isTool ? LEAST_REFUSED : LEAST_REFUSED_OF_NO_TOOL);
    if (!jump) continue;
    const { scope = null, refused: count, total, usualRate } = jump;
    const since = isoTime(jump.since);
    const facts = { count, since, scope, sources: [source], jump: { total, usualRate, isTool } };
    const known = recorded.find(({ cause: { alert } }) => alert.sources[0] === source && covers(alert.scope, scope));
    const cause = known?.cause ?? {
      alert: alertOf(store, { kind: "refusals-jumped", ...facts }, [source, scope]),
      parts: [since],
    };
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
