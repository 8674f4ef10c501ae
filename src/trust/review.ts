import { decidePlans, expirePlans, explainPlan, plansToDecide, readWaitingPlans } from "../actions/review.js";
import { scopesFor } from "../api/caller.js";
import type { Request } from "../api/calls.js";
import type { LineageNode, MemoryExplanation, Page } from "../api/memories.js";
import { cursorOf, DEFAULT_PAGE, pageOf } from "../api/pages.js";
import { REVIEW_WINDOW, type Reviewed, type ReviewGroup, type ReviewItem, type ReviewRecord } from "../api/trust.js";
import { explainMemory } from "../audit/explain.js";
import { CustodyError } from "../core/errors.js";
import { formatId, idNumber, notFound, requireId } from "../core/ids.js";
import { isoTime } from "../core/time.js";
import { toRuns } from "../ledger/entries.js";
import { readRecordsOf } from "../memory/list.js";
import { safeText } from "../memory/prepare.js";
import { type Reader, readHead } from "../store/database.js";
import { readEvidence } from "../store/evidence.js";
import { type FullMemory, readMemories, shelvesUnder } from "../store/memories.js";
import { listPlanIds, readPlanGroups } from "../store/plans.js";
import { type QueueClock, readOverdue, readQueueGroups, readWaiting, setHold } from "../store/queue.js";
import { readSetting } from "../store/records.js";
import type { Session } from "../store/session.js";
import type { Transaction } from "../store/transaction.js";
import { ENFORCING_SINCE } from "./policy.js";

const EVIDENCE_SHOWN = 5;
const EVIDENCE_LENGTH = 4000;

export async function queueClock(reader: Reader, now: number): Promise<QueueClock> {
  const { observing } = await readHead(reader);
  return {
    cutoff: now - REVIEW_WINDOW,
    enforcingSince: observing ? null : ((await readSetting<number>(reader, ENFORCING_SINCE)) ?? 0),
  };
}

export async function reviewGroups(
  { store, caller }: Session,
  request: Request<"review.groups">,
): Promise<ReviewGroup[]> {
  const scopes = scopesFor(caller, request.scope);
  const now = store.clock();
  const memories = await readQueueGroups(store.reader, await queueClock(store.reader, now), { scopes });
  const groups = new Map(memories.map(([source, count, oldest]) => [source, { source, count, oldest, plans: 0 }]));
  for (const [source, plans, since] of await readPlanGroups(store.reader, scopes, now)) {
    const { count = 0, oldest = since } = groups.get(source) ?? {};
    groups.set(source, { source, count: count + plans, oldest: Math.min(oldest, since), plans });
  }
  return [...groups.values()]
    .sort((a, b) => b.count - a.count || a.source.localeCompare(b.source))
    .map(({ source, count, oldest, plans }) => ({
      source,
      count,
      ...(plans > 0 && { plans }),
      oldest: isoTime(oldest),
      expires: isoTime(oldest + REVIEW_WINDOW),
    }));
}

export async function listWaiting(
  { store, caller }: Session,
  request: Request<"review.list">,
): Promise<Page<ReviewRecord>> {
  const { reader } = store;
  const { source, limit = DEFAULT_PAGE } = request;
  const filter = { scopes: scopesFor(caller, request.scope), source, before: cursorOf(request.after) };
  const now = store.clock();
  const memories = await readWaiting(reader, await queueClock(reader, now), filter, limit + 1);
  const plans = new Set(await listPlanIds(reader, { ...filter, status: "needs_review" }, now, limit + 1));
  const ids = [...memories, ...plans].sort((a, b) => b - a);
  const numberOf = ({ id }: ReviewRecord): number => requireId(id, "mem", "plan");
  return pageOf(ids, limit, async (page) =>
    [
      ...(await readRecordsOf(
        reader,
        page.filter((id) => !plans.has(id)),
      )),
      ...(await readWaitingPlans(
        reader,
        page.filter((id) => plans.has(id)),
        now,
      )),
    ].sort((a, b) => numberOf(b) - numberOf(a)),
  );
}

async function requireMemories(
  reader: Reader,
  names: string[],
  scopes: readonly string[] | undefined,
): Promise<FullMemory[]> {
  const ids = [...new Set(names.map((name) => requireId(name, "mem")))];
  const memories = await readMemories(reader, ids, shelvesUnder(scopes));
  const missing = ids.find((id, i) => memories[i]?.id !== id);
  if (missing !== undefined) throw notFound(formatId("mem", missing));
  return memories;
}

const isPlan = (id: string): boolean => idNumber(id, "plan") !== undefined;

async function explainItem(session: Session, id: string): Promise<MemoryExplanation> {
  if (isPlan(id)) return explainPlan(session, id);
  const [memory] = await requireMemories(session.store.reader, [id], session.caller.scopes);
  return explainMemory(session, memory as FullMemory);
}

export async function showItem(session: Session, { id }: Request<"review.show">): Promise<ReviewItem> {
  const { store } = session;
  const explanation = await explainItem(session, id);
  const { trusted } = (await store.rules()).policy;
  const isTrusted = (event: LineageNode): number => Number(trusted.has(event.class ?? ""));
  const events = explanation.lineage.from
    .flatMap((event) => (event.kind === "model" ? event.from : event))
    .reverse()
    .sort((a, b) => isTrusted(a) - isTrusted(b))
    .filter(({ kind }) => kind === "user" || kind === "tool")
    .slice(0, EVIDENCE_SHOWN);
  const texts = await readEvidence(
    store.reader,
    events.map((event) => requireId(event.id, "evt")),
  );
  const evidence = events.flatMap((event) => {
    const body = texts.get(requireId(event.id, "evt"))?.body;
    const text = body && (body.length > EVIDENCE_LENGTH ? `${body.slice(0, EVIDENCE_LENGTH).toWellFormed()}…` : body);
    return text ? { id: event.id, tool: event.tool ?? null, class: event.class ?? null, text } : [];
  });
  return { ...explanation, evidence };
}

function requireDecidable({ id, status, hold }: FullMemory): void {
  const name = formatId("mem", id);
  if (status === "erased" || status === "revoked") {
    throw new CustodyError(
      "conflict",
      `${name} is ${status}, and review never overrides that. Leave it out; nothing was decided.`,
    );
  }
  if (hold === null || hold === "approved") {
    throw new CustodyError(
      "conflict",
      `${name} is not held for review. To withdraw it, revoke it by id; nothing was decided.`,
    );
  }
}

async function chosenIds(
  { caller }: Session,
  tx: Transaction,
  request: Request<"review.approve">,
  hold: "approved" | "rejected",
): Promise<{ memories: number[]; plans: number[] }> {
  const { ids, source, through } = request;
  const scopes = scopesFor(caller, request.scope);
  if (ids === undefined) {
    const before = through === undefined ? undefined : requireId(through, "mem", "plan") + 1;
    const filter = { scopes, source, before };
    // Approving a plan lets it change real data, so each one must be named.
    const plans = hold === "rejected" ? await listPlanIds(tx, { ...filter, status: "needs_review" }, tx.now) : [];
    return { memories: await readWaiting(tx, await queueClock(tx, tx.now), filter), plans };
  }
  const undone = (
    await requireMemories(
      tx,
      ids.filter((id) => !isPlan(id)),
      scopes,
    )
  ).filter((memory) => memory.hold !== hold);
  undone.forEach(requireDecidable);
  return { memories: undone.map(({ id }) => id), plans: ids.flatMap((id) => idNumber(id, "plan") ?? []) };
}

export function decideItems(
  session: Session,
  request: Request<"review.approve">,
  hold: "approved" | "rejected",
): Promise<Reviewed> {
  if ((request.ids === undefined) === (request.source === undefined)) {
    throw new CustodyError("invalid-input", "Say what is decided: either ids, or a source whose whole group it is.");
  }
  return session.store.commit({
    async run(tx) {
      const { memories: ids, plans: planIds } = await chosenIds(session, tx, request, hold);
      const plans = await plansToDecide(tx, planIds, scopesFor(session.caller, request.scope), hold);
      const decided = ids.length + plans.length;
      if (decided === 0) return { decided: 0, entry: null };
      await setHold(tx, ids, hold);
      const reason = safeText(request.reason);
      const stated = decidePlans(tx, plans, { hold, by: session.caller.actor, reason });
      const change = { held: toRuns(ids), hold, ...stated, reason, source: request.source };
      return {
        decided,
        entry: tx.append({ actor: session.caller.actor, scope: request.scope, type: "review", change }),
      };
    },
  });
}

/** Records the expiry of what nobody decided in time, which has already left the queue. */
export async function expireQuarantine(tx: Transaction, actor: string): Promise<number> {
  const ids = await readOverdue(tx, await queueClock(tx, tx.now));
  const plans = await expirePlans(tx, actor);
  if (ids.length === 0) return plans;
  await setHold(tx, ids, "expired");
  tx.append({ actor, type: "review", change: { held: toRuns(ids), hold: "expired" } });
  return ids.length + plans;
}
