import type { Request } from "../../api/calls.js";
import type { CountedEvent, CountedRecords } from "../../api/incidents.js";
import { permit } from "../../core/caller.js";
import { sourceName } from "../../core/context.js";
import { CustodyError } from "../../core/errors.js";
import { nodeId } from "../../core/ids.js";
import { isoTimeOrNull } from "../../core/time.js";
import { isEvent } from "../../core/vocabulary.js";
import { readMemoryIdsThrough } from "../../store/queries/damage.js";
import { readLocated } from "../../store/queries/erasure.js";
import { type PlacedNode, readNodes } from "../../store/queries/lineage.js";
import type { Session } from "../../store/session.js";
import { readRecordsOf } from "../memories/list.js";
import { cursorOf, DEFAULT_PAGE, pageOf } from "../pages.js";
import { findEffects, findReleased, rootsOf, visibleScopes } from "./effects.js";
import { drawGraph } from "./graph.js";
import { readReachedPlans } from "./plans.js";
import { resolveSubject } from "./subject.js";

type RecordsRequest = Request<"incidents.records">;

/** In every scope, newest first. */
async function countedIds(session: Session, request: RecordsRequest): Promise<number[]> {
  const { count, nodes } = request;
  if ((count === undefined) === (nodes === undefined))
    throw new CustodyError("invalid-input", "Say which records are meant: either a count, or the nodes of a graph.");
  const subject = await resolveSubject(session, request);
  if (count === undefined) {
    const { members } = await drawGraph(session, subject, request.foldAbove);
    return [...new Set(nodes)].flatMap((node) => members.get(node) ?? []).sort((a, b) => b - a);
  }
  const { reader } = session.store;
  const effects = await findEffects(session, subject);
  switch (count) {
    case "roots":
      return rootsOf(effects.walked);
    case "released":
      return subject.incident ? findReleased(reader, effects, subject.incident.id) : [];
    case "preserved":
      return (await readMemoryIdsThrough(reader, effects.through)).filter((id) => !effects.lost.has(id));
    default:
      return effects[count];
  }
}

/** Those that the caller may read, in this one scope if it is given. */
async function visibleAmong(session: Session, ids: number[], inScope: string | undefined): Promise<number[]> {
  if (!session.caller.scopes && inScope === undefined) return ids;
  const located = await readLocated(session.store.reader, ids);
  const scopes = await visibleScopes(
    session,
    located.map(({ conv }) => conv),
  );
  const isWanted = (scope: string | null | undefined): boolean => Boolean(scope) && (inScope ?? scope) === scope;
  const wanted = new Set(located.filter(({ conv }) => isWanted(scopes.get(conv))).map(({ id }) => id));
  return ids.filter((id) => wanted.has(id));
}

const toEvent = (node: PlacedNode): CountedEvent => ({
  id: nodeId(node.kind, node.id),
  source: sourceName(node),
  url: node.url,
  scope: node.scope,
  agent: node.agent,
  conversation: node.name,
  at: isoTimeOrNull(node.at),
});

export async function listCounted(session: Session, request: RecordsRequest): Promise<CountedRecords> {
  const { store, caller } = session;
  const { inScope, limit = DEFAULT_PAGE } = request;
  if (inScope !== undefined) permit(caller, inScope);
  const before = cursorOf(request.after) ?? Infinity;
  const counted = await countedIds(session, request);
  const visible = await visibleAmong(session, counted, inScope);
  const rest = visible.filter((id) => id < before);
  const { items, next } = await pageOf(rest, limit, (page) => readNodes(store.reader, page));
  const nodes = items.sort((a, b) => b.id - a.id);
  const idsOf = (kind: "memory" | "plan"): number[] => nodes.filter((node) => node.kind === kind).map(({ id }) => id);
  return {
    total: visible.length,
    elsewhere: inScope === undefined ? counted.length - visible.length : 0,
    memories: await readRecordsOf(store.reader, idsOf("memory")),
    actions: await readReachedPlans(store, idsOf("plan")),
    events: nodes.filter(({ kind }) => isEvent(kind)).map(toEvent),
    next,
  };
}
