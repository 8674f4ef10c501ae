import type { Request } from "../../api/calls.js";
import type { Page } from "../../api/memories.js";
import { REVIEW_WINDOW, type ReviewFilter, type ReviewGroup, type ReviewRecord } from "../../api/review.js";
import { scopesFor } from "../../core/caller.js";
import { formatId, idNumber, notFound, requireId } from "../../core/ids.js";
import { PROVISIONAL_WINDOW } from "../../core/provisional.js";
import { within } from "../../core/scope.js";
import { isoTime } from "../../core/time.js";
import { type Reader, readHead } from "../../store/database.js";
import { listPlanIds, readPlanGroups } from "../../store/queries/plans.js";
import { countProvisionalEquals } from "../../store/queries/provisional.js";
import {
  countHeldCopies,
  countProvisionalEqualsBySource,
  type QueueClock,
  type QueueFilter,
  readItems,
  readQueueGroups,
  tallyWaiting,
} from "../../store/queries/queue.js";
import { readSetting } from "../../store/queries/records.js";
import type { Session } from "../../store/session.js";
import { readWaitingPlans } from "../actions/review.js";
import { numberOf } from "../explain/rulings.js";
import { readRecordsOf } from "../memories/list.js";
import { cursorOf, DEFAULT_PAGE, pageOf } from "../pages.js";
import { ENFORCING_SINCE } from "../policy/policy.js";
import { groupVersion, itemVersion } from "./versions.js";

const bySource = <Row extends [source: string, ...number[]]>(rows: Row[]): Map<string, Row> =>
  new Map(rows.map((row) => [row[0], row]));

export async function queueClock(reader: Reader, now: number): Promise<QueueClock> {
  const { observing } = await readHead(reader);
  return {
    cutoff: now - REVIEW_WINDOW,
    enforcingSince: observing ? null : ((await readSetting<number>(reader, ENFORCING_SINCE)) ?? 0),
  };
}

export const provisionalClock = (now: number): QueueClock => ({
  cutoff: now - PROVISIONAL_WINDOW,
  enforcingSince: null,
  provisional: true,
});

export const filterOf = ({ caller }: Session, { scope, source, through }: ReviewFilter): QueueFilter => ({
  scopes: scopesFor(caller, scope),
  source,
  through: through === undefined ? undefined : requireId(through, "mem", "plan"),
});

export async function reviewGroups(session: Session, request: Request<"review.groups">): Promise<ReviewGroup[]> {
  const { reader, clock } = session.store;
  const now = clock();
  const queue = await queueClock(reader, now);
  // What arrives between the queries is in none of them. What leaves makes the version stale, as that is read first.
  const { size: ledgerSize, nodes } = await readHead(reader);
  const asked = filterOf(session, request);
  const filter = { ...asked, through: Math.min(asked.through ?? nodes, nodes) };
  const tallies = bySource(await tallyWaiting(reader, queue, filter));
  const planRows = bySource(await readPlanGroups(reader, filter, now));
  const itemRows = bySource(await readQueueGroups(reader, queue, filter));
  const equalRows = bySource(await countProvisionalEqualsBySource(reader, queue, filter));
  const groups = [...new Set([...itemRows.keys(), ...planRows.keys()])].map((source): ReviewGroup => {
    const [, memories = 0, memorySum = 0, newestMemory = 0] = tallies.get(source) ?? [];
    const [, plans = 0, oldestPlan = Infinity, planSum = 0, newestPlan = 0] = planRows.get(source) ?? [];
    const [, items = 0, oldestItem = Infinity] = itemRows.get(source) ?? [];
    const [, provisional = 0] = equalRows.get(source) ?? [];
    const newest = Math.max(newestMemory, newestPlan);
    const oldest = Math.min(oldestItem, oldestPlan);
    return {
      source,
      count: items + plans,
      ...(plans > 0 && { plans }),
      ...(memories > items && { copies: memories - items }),
      ...(provisional > 0 && { provisional }),
      newest: formatId(newest === newestPlan ? "plan" : "mem", newest),
      oldest: isoTime(oldest),
      expires: isoTime(oldest + REVIEW_WINDOW),
      version: groupVersion({ ledgerSize, newest, memories: [memories, memorySum], plans: [plans, planSum] }),
    };
  });
  return groups.sort((a, b) => b.count - a.count || a.source.localeCompare(b.source));
}

/** Newest first, whether or not they still wait. */
async function readReviewRecords(
  reader: Reader,
  now: number,
  ids: { memories: number[]; plans: number[] },
): Promise<ReviewRecord[]> {
  const copies = await countHeldCopies(reader, await queueClock(reader, now), ids.memories);
  const provisionalCopies = await countHeldCopies(reader, provisionalClock(now), ids.memories);
  const equals = await countProvisionalEquals(reader, ids.memories);
  const memories = (await readRecordsOf(reader, ids.memories)).map((record) => {
    const id = numberOf(record);
    const equalCopies = provisionalCopies.get(id) ?? 0;
    const count = (copies.get(id) ?? 0) + equalCopies;
    const provisional = (equals.get(id) ?? 0) - equalCopies;
    return { ...record, ...(count > 0 && { copies: count }), ...(provisional > 0 && { provisional }) };
  });
  return [...memories, ...(await readWaitingPlans(reader, ids.plans, now))]
    .map((record) => ({ ...record, version: itemVersion(record) }))
    .sort((a, b) => numberOf(b) - numberOf(a));
}

export async function requireItems(
  reader: Reader,
  now: number,
  names: readonly string[],
  scopes: readonly string[] | undefined,
): Promise<ReviewRecord[]> {
  const unique = [...new Set(names)];
  const plans = unique.flatMap((name) => idNumber(name, "plan") ?? []);
  const memories = unique.flatMap((name) => (idNumber(name, "plan") ? [] : requireId(name, "mem")));
  const records = await readReviewRecords(reader, now, { memories, plans });
  const isVisible = ({ scope }: ReviewRecord): boolean => !scopes || scopes.some((each) => within(each, scope));
  const visible = new Set(records.filter(isVisible).map(({ id }) => id));
  const missing = unique.find((name) => !visible.has(name));
  if (missing !== undefined) throw notFound(missing);
  return records;
}

export async function requireItem({ store, caller }: Session, id: string): Promise<ReviewRecord> {
  const [item] = await requireItems(store.reader, store.clock(), [id], caller.scopes);
  return item as ReviewRecord;
}

export async function listWaiting(session: Session, request: Request<"review.list">): Promise<Page<ReviewRecord>> {
  const { store } = session;
  const { reader } = store;
  const { limit = DEFAULT_PAGE } = request;
  const filter = { ...filterOf(session, request), before: cursorOf(request.after) };
  const now = store.clock();
  const clock = request.provisional ? provisionalClock(now) : await queueClock(reader, now);
  const memories = await readItems(reader, clock, filter, limit + 1);
  const waitingPlans = { ...filter, status: "needs_review" } as const;
  const plans = new Set(request.provisional ? [] : await listPlanIds(reader, waitingPlans, now, limit + 1));
  const ids = [...memories, ...plans].sort((a, b) => b - a);
  return pageOf(ids, limit, (page) =>
    readReviewRecords(reader, now, {
      memories: page.filter((id) => !plans.has(id)),
      plans: page.filter((id) => plans.has(id)),
    }),
  );
}
