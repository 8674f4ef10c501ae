import type { Damage } from "../../api/incidents.js";
import { formatId } from "../../core/ids.js";
import { nearNames } from "../../core/near-names.js";
import { inWindow } from "../../core/selector.js";
import { DAY, isoTime, isoTimeOrNull } from "../../core/time.js";
import { parseUrl } from "../../core/urls.js";
import { counted } from "../../core/wording.js";
import { countMemoriesAfter, readParticulars } from "../../store/queries/damage.js";
import { countMemories, partitionsUnder, readMemories } from "../../store/queries/memories.js";
import { countUnresolved, readNames } from "../../store/queries/tallies.js";
import type { Session } from "../../store/session.js";
import type { Walk } from "../lineage/reach.js";
import { toRecord } from "../memories/views.js";
import { conversationsOf, type Effects, visibleScopes } from "./effects.js";
import { countPlans, readReachedPlans } from "./plans.js";
import { describeSelector } from "./selection.js";

const GROWTH_DAYS = [1, 3, 7, 14, 30, 90];

async function noMatchWarnings({ store, caller }: Session, { selector, matches }: Walk): Promise<string[]> {
  const times = Float64Array.from(matches, ({ at }) => at ?? 0).sort();
  if (times.length > 0) {
    return [
      `Nothing matches inside this window. The source was used from ${isoTime(times[0] as number)} to ${isoTime(times.at(-1) as number)}.`,
    ];
  }
  const warnings = ["Nothing matches this selector."];
  for (const field of ["tool", "revision", "url", "agent", "conversation", "scope"] as const) {
    const wanted = selector[field];
    if (wanted === undefined) continue;
    const plain = (name: string): string => (field === "url" ? (parseUrl(name)?.origin ?? name) : name);
    const known = (await readNames(store.reader, field, caller.scopes)).map(plain);
    const near = known.includes(plain(wanted)) ? [] : nearNames(plain(wanted), known);
    if (near.length > 0) warnings.push(`No ${field} is named ${wanted}. Did you mean ${near.join(" or ")}?`);
  }
  return warnings;
}

function lackingItemWarnings({ selector, matches }: Walk): string[] {
  if (selector.item === undefined) return [];
  const lacking = matches.filter(({ at, items }) => items === null && inWindow(selector, at)).length;
  if (lacking === 0) return [];
  return [
    `In ${counted(lacking, "result", "results")} of ${selector.tool}, some or all of the text has no known item, so it matches every item. ` +
      'This happens if the rule had no "item" then, the result has another shape, or the call failed.',
  ];
}

export async function assessDamage(session: Session, effects: Effects, limit = 20): Promise<Damage> {
  const { store, caller } = session;
  const { walked, through, revoked, exposed, restored, actions: plans, lost } = effects;
  const { reach } = walked;
  const scopeOfConversation = await visibleScopes(session, conversationsOf(reach));
  const scopeOf = (id: number): string | null =>
    scopeOfConversation.get(reach.nodes.get(id)?.conv ?? reach.exposed.get(id) ?? 0) ?? null;
  const scopes = new Map<string | null, Damage["scopes"][number]>();
  for (const [figure, ids] of [
    ["revoked", revoked],
    ["exposed", exposed],
    ["actions", plans],
  ] as const) {
    for (const scope of ids.map(scopeOf)) {
      const row = scopes.get(scope) ?? { scope, revoked: 0, exposed: 0, actions: 0 };
      row[figure]++;
      scopes.set(scope, row);
    }
  }
  const visible = (ids: number[]): number[] => ids.filter((id) => scopeOf(id) !== null);
  const sample = async (ids: number[]): Promise<Damage["records"]["revoked"]> =>
    (await readMemories(store.reader, ids.slice(0, limit), partitionsUnder(caller.scopes))).map(toRecord);
  return {
    ...describeSelector(walked.selector),
    roots: reach.roots,
    revoked: revoked.length,
    preserved: (await countMemories(store.reader)) - (await countMemoriesAfter(store.reader, through)) - lost.size,
    unresolved: await countUnresolved(store.reader),
    exposed: exposed.length,
    restored: restored.length,
    scopes: [...scopes.values()].sort(
      (a, b) => b.revoked - a.revoked || String(a.scope).localeCompare(String(b.scope)),
    ),
    actions: visible(plans).map((id) => formatId("plan", id)),
    actionStatuses: await countPlans(store, visible(plans)),
    records: {
      revoked: await sample(visible(revoked)),
      exposed: await sample(visible(exposed)),
      restored: await sample(restored),
      actions: await readReachedPlans(store, visible(plans).slice(0, limit)),
    },
    warnings: reach.roots === 0 ? await noMatchWarnings(session, walked) : lackingItemWarnings(walked),
  };
}

/** What earlier starts would withdraw. Each only adds to the last, so the one walk is carried on, and is spent. */
export async function assessGrowth(
  { store }: Session,
  { selector, reach, matches }: Walk,
): Promise<NonNullable<Damage["growth"]>> {
  const { since } = selector;
  const growth: NonNullable<Damage["growth"]> = [];
  if (since === null) return growth;
  let left = matches.filter(({ at }) => at !== null && at < since);
  for (const start of [...GROWTH_DAYS.map((days) => since - days * DAY).filter((time) => time > 0), null]) {
    if (start !== null && left.length === 0 && growth.length > 0) continue;
    await reach.extend(
      store.reader,
      left.filter(({ at }) => inWindow({ ...selector, since: start }, at)),
    );
    left = left.filter(({ at }) => (at as number) < (start ?? 0));
    const reached = reach.ids("memory");
    const erased = (await readParticulars(store.reader, reached)).filter((each) => each.erased === 1);
    growth.push({ since: isoTimeOrNull(start), revoked: reached.length - erased.length });
  }
  return growth;
}
