import type { Damage } from "../../api/incidents.js";
import { sees } from "../../core/caller.js";
import { formatId } from "../../core/ids.js";
import { nearNames } from "../../core/near-names.js";
import { inWindow } from "../../core/selector.js";
import { DAY, isoTime, isoTimeOrNull } from "../../core/time.js";
import { parseUrl } from "../../core/urls.js";
import { readOtherwiseReached, readParticulars, readRestored } from "../../store/queries/damage.js";
import { readConversations } from "../../store/queries/lineage.js";
import { countMemories, partitionsUnder, readMemories } from "../../store/queries/memories.js";
import { countUnresolved, readNames } from "../../store/queries/tallies.js";
import type { Session } from "../../store/session.js";
import type { Reach, Walk } from "../lineage/reach.js";
import { toRecord } from "../memories/views.js";
import { describeSelector } from "./selection.js";

/** Stands for an incident that has not been opened. */
export const UNOPENED = -1;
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

/** The scope of each conversation that a reach touches, or `null` where it is not the caller's. */
export async function visibleScopes({ store, caller }: Session, reach: Reach): Promise<Map<number, string | null>> {
  const touched = new Set<number>();
  for (const { conv } of reach.nodes.values()) touched.add(conv);
  const conversations = await readConversations(store.reader, [...touched]);
  return new Map(conversations.map(({ id, scope }) => [id, sees(caller, scope) ? scope : null]));
}

export async function assessDamage(session: Session, walked: Walk, incident: number, limit = 20): Promise<Damage> {
  const { store, caller } = session;
  const { reach } = walked;
  const reached = reach.ids("memory");
  const exposedOrErased = [...reach.exposed.keys()].sort((a, b) => b - a);
  const particulars = await readParticulars(store.reader, [...reached, ...exposedOrErased]);
  const erased = new Set(particulars.filter((each) => each.erased === 1).map(({ id }) => id));
  const [revoked, exposed] = [reached.filter((id) => !erased.has(id)), exposedOrErased.filter((id) => !erased.has(id))];
  const restored = (await readRestored(store.reader, incident, particulars))
    .filter((id) => !reach.nodes.has(id))
    .sort((a, b) => b - a);
  const lostAnyway = (await readOtherwiseReached(store.reader, incident)).filter((id) => !reach.nodes.has(id));

  const scopeOfConversation = await visibleScopes(session, reach);
  const scopeOf = (id: number): string | null =>
    scopeOfConversation.get(reach.nodes.get(id)?.conv ?? reach.exposed.get(id) ?? 0) ?? null;
  const plans = reach.ids("plan");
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
    preserved: (await countMemories(store.reader)) - reached.length - lostAnyway.length,
    unresolved: await countUnresolved(store.reader),
    exposed: exposed.length,
    restored: restored.length,
    scopes: [...scopes.values()].sort(
      (a, b) => b.revoked - a.revoked || String(a.scope).localeCompare(String(b.scope)),
    ),
    actions: visible(plans).map((id) => formatId("plan", id)),
    records: {
      revoked: await sample(visible(revoked)),
      exposed: await sample(visible(exposed)),
      restored: await sample(restored),
    },
    warnings: reach.roots === 0 ? await noMatchWarnings(session, walked) : [],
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
