import type { Request } from "../../api/calls.js";
import type { Page } from "../../api/memories.js";
import { REVIEW_WINDOW, type ReviewGroup, type ReviewRecord } from "../../api/trust.js";
import { scopesFor } from "../../core/caller.js";
import { requireId } from "../../core/ids.js";
import { isoTime } from "../../core/time.js";
import { type Reader, readHead } from "../../store/database.js";
import { listPlanIds, readPlanGroups } from "../../store/queries/plans.js";
import { countHeldCopies, type QueueClock, readItems, readQueueGroups } from "../../store/queries/queue.js";
import { readSetting } from "../../store/queries/records.js";
import type { Session } from "../../store/session.js";
import { readWaitingPlans } from "../actions/review.js";
import { readRecordsOf } from "../memories/list.js";
import { cursorOf, DEFAULT_PAGE, pageOf } from "../pages.js";
import { ENFORCING_SINCE } from "../policy/policy.js";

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
  const clock = await queueClock(reader, now);
  const memories = await readItems(reader, clock, filter, limit + 1);
  const plans = new Set(await listPlanIds(reader, { ...filter, status: "needs_review" }, now, limit + 1));
  const ids = [...memories, ...plans].sort((a, b) => b - a);
  const numberOf = ({ id }: ReviewRecord): number => requireId(id, "mem", "plan");
  return pageOf(ids, limit, async (page) => {
    const memoryIds = page.filter((id) => !plans.has(id));
    const planIds = page.filter((id) => plans.has(id));
    const copies = await countHeldCopies(reader, clock, memoryIds);
    const withCopies = (record: ReviewRecord): ReviewRecord => {
      const count = copies.get(numberOf(record));
      return count ? { ...record, copies: count } : record;
    };
    const held = (await readRecordsOf(reader, memoryIds)).map(withCopies);
    const records = [...held, ...(await readWaitingPlans(reader, planIds, now))];
    return records.sort((a, b) => numberOf(b) - numberOf(a));
  });
}
