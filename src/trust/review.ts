import { scopesFor } from "../api/caller.js";
import type { Request } from "../api/calls.js";
import type { LineageNode, MemoryRecord, Page } from "../api/memories.js";
import { cursorOf, DEFAULT_PAGE, pageOf } from "../api/pages.js";
import type { Reviewed, ReviewGroup, ReviewItem } from "../api/trust.js";
import { explainMemory } from "../audit/explain.js";
import { CustodyError } from "../core/errors.js";
import { formatId, notFound, requireId } from "../core/ids.js";
import { DAY, isoTime } from "../core/time.js";
import { toRuns } from "../ledger/entries.js";
import { readRecordsOf } from "../memory/list.js";
import { safeText } from "../memory/prepare.js";
import { type Reader, readHead } from "../store/database.js";
import { readEvidence } from "../store/evidence.js";
import { type FullMemory, readMemories, shelvesUnder } from "../store/memories.js";
import { type QueueClock, readOverdue, readQueueGroups, readWaiting, setHold } from "../store/queue.js";
import { readSetting } from "../store/records.js";
import type { Session } from "../store/session.js";
import type { Transaction } from "../store/transaction.js";
import { ENFORCING_SINCE } from "./policy.js";

export const REVIEW_WINDOW = 14 * DAY;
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
  const groups = await readQueueGroups(store.reader, await queueClock(store.reader, store.clock()), { scopes });
  return groups
    .sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0]))
    .map(([source, count, oldest]) => ({
      source,
      count,
      oldest: isoTime(oldest),
      expires: isoTime(oldest + REVIEW_WINDOW),
    }));
}

export async function listWaiting(
  { store, caller }: Session,
  request: Request<"review.list">,
): Promise<Page<MemoryRecord>> {
  const { reader } = store;
  const { source, limit = DEFAULT_PAGE } = request;
  const filter = { scopes: scopesFor(caller, request.scope), source, before: cursorOf(request.after) };
  const ids = await readWaiting(reader, await queueClock(reader, store.clock()), filter, limit + 1);
  return pageOf(ids, limit, (page) => readRecordsOf(reader, page));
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

export async function showItem(session: Session, { id }: Request<"review.show">): Promise<ReviewItem> {
  const { store, caller } = session;
  const [memory] = await requireMemories(store.reader, [id], caller.scopes);
  const explanation = await explainMemory(session, memory as FullMemory);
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
): Promise<number[]> {
  const { ids, source, through } = request;
  const scopes = scopesFor(caller, request.scope);
  if (ids === undefined) {
    const before = through === undefined ? undefined : requireId(through, "mem") + 1;
    return readWaiting(tx, await queueClock(tx, tx.now), { scopes, source, before });
  }
  const undone = (await requireMemories(tx, ids, scopes)).filter((memory) => memory.hold !== hold);
  undone.forEach(requireDecidable);
  return undone.map(({ id }) => id);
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
      const ids = await chosenIds(session, tx, request, hold);
      if (ids.length === 0) return { decided: 0, entry: null };
      await setHold(tx, ids, hold);
      const change = { held: toRuns(ids), hold, reason: safeText(request.reason), source: request.source };
      return {
        decided: ids.length,
        entry: tx.append({ actor: session.caller.actor, scope: request.scope, type: "review", change }),
      };
    },
  });
}

/** Records the expiry of what nobody decided in time, which has already left the queue. */
export async function expireQuarantine(tx: Transaction, actor: string): Promise<number> {
  const ids = await readOverdue(tx, await queueClock(tx, tx.now));
  if (ids.length === 0) return 0;
  await setHold(tx, ids, "expired");
  tx.append({ actor, type: "review", change: { held: toRuns(ids), hold: "expired" } });
  return ids.length;
}
