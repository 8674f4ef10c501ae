import { sees } from "../../core/caller.js";
import { inWindow } from "../../core/selector.js";
import type { Reader } from "../../store/database.js";
import { readOtherwiseReached, readParticulars, readRestored } from "../../store/queries/damage.js";
import { readLocated } from "../../store/queries/erasure.js";
import { lastNode, readConversations } from "../../store/queries/lineage.js";
import { readReached } from "../../store/queries/revocations.js";
import type { Session } from "../../store/session.js";
import { type Reach, type Walk, walk } from "../lineage/reach.js";
import { type Subject, whileItStood } from "./subject.js";

/** Stands for an incident that has not been opened. */
const UNOPENED = -1;

/** The ids behind each figure of a report, newest first. Counting and listing both start here, so they agree. */
export interface Effects {
  walked: Walk;
  /** The newest node that was looked at. */
  through: number;
  revoked: number[];
  exposed: number[];
  restored: number[];
  /** Those of `revoked` that nothing else withdraws. */
  releasable: number[];
  actions: number[];
  /** Every memory that is not preserved. */
  lost: Set<number>;
}

const newestFirst = (ids: Iterable<number>): number[] => Array.from(Float64Array.from(ids).sort().reverse());

export async function effectsOf(reader: Reader, walked: Walk, incident = UNOPENED): Promise<Effects> {
  const { reach } = walked;
  const reached = reach.ids("memory");
  const exposed = newestFirst(reach.exposed.keys());
  const particulars = await readParticulars(reader, [...reached, ...exposed]);
  const erased = new Set(particulars.filter((each) => each.erased === 1).map(({ id }) => id));
  const restored = await readRestored(reader, incident, particulars);
  const lost = new Set(await readOtherwiseReached(reader, incident));
  const releasable = reached.filter((id) => !lost.has(id));
  for (const id of releasable) lost.add(id);
  return {
    walked,
    through: await lastNode(reader),
    revoked: reached.filter((id) => !erased.has(id)),
    exposed: exposed.filter((id) => !erased.has(id)),
    restored: newestFirst(restored.filter((id) => !reach.nodes.has(id))),
    releasable,
    actions: reach.ids("plan"),
    lost,
  };
}

export const findEffects = (session: Session, subject: Subject): Promise<Effects> =>
  whileItStood(session, subject, async ({ store: { reader } }) => {
    const incident = subject.incident?.id;
    return effectsOf(reader, await walk(reader, subject.selector, await lastNode(reader), incident), incident);
  });

/** The records that the selector itself matches. */
export const rootsOf = ({ selector, matches }: Walk): number[] =>
  newestFirst(matches.filter(({ at }) => inWindow(selector, at)).map(({ id }) => id));

/** The memories that an incident withholds, and that nothing would if its window were the one that was walked. */
export async function findReleased(reader: Reader, { lost }: Effects, incident: number): Promise<number[]> {
  const dropped = (await readReached(reader, incident)).filter((id) => !lost.has(id));
  return newestFirst((await readLocated(reader, dropped)).filter(({ kind }) => kind === "memory").map(({ id }) => id));
}

/** The scope of each of these conversations, or `null` where it is not the caller's. */
export async function visibleScopes(
  { store, caller }: Session,
  conversations: Iterable<number>,
): Promise<Map<number, string | null>> {
  const rows = await readConversations(store.reader, [...new Set(conversations)]);
  return new Map(rows.map(({ id, scope }) => [id, sees(caller, scope) ? scope : null]));
}

export const conversationsOf = ({ nodes }: Reach): number[] => Array.from(nodes.values(), ({ conv }) => conv);
