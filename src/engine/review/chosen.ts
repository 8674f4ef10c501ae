import type { Request } from "../../api/calls.js";
import type { Ruling } from "../../api/memories.js";
import type { ReviewRecord } from "../../api/review.js";
import { scopesFor } from "../../core/caller.js";
import { CustodyError } from "../../core/errors.js";
import { formatId } from "../../core/ids.js";
import { describeChange, staleVersion } from "../../core/versions.js";
import { listPlanIds } from "../../store/queries/plans.js";
import { type QueueFilter, readHeldAmong, readWaiting, readWaitingCopies } from "../../store/queries/queue.js";
import { readReviews } from "../../store/queries/reviews.js";
import type { Session } from "../../store/session.js";
import type { Transaction } from "../../store/transaction.js";
import { decidedBy, numberOf, readRulings, rulingIn } from "../explain/rulings.js";
import { filterOf, provisionalClock, queueClock, requireItems } from "./queue.js";
import { type GroupState, parseGroupVersion, type Tally, tallyOf } from "./versions.js";

// What a decision applies to. Each function throws before anything is written.

type Decision = Request<"review.approve">;
export type ReviewerHold = "approved" | "rejected";

export interface Chosen {
  memories: number[];
  plans: number[];
  overturned: Ruling[];
}

const conflict = (message: string): CustodyError => new CustodyError("conflict", message);

/** By id. Empty if the caller gave none. */
function versionsGiven({ ids = [], version, versions }: Decision): Map<string, string> {
  const given = versions ?? (version === undefined ? undefined : [version]);
  if (given === undefined) return new Map();
  if (given.length !== ids.length || (versions && version))
    throw new CustodyError("invalid-input", 'Give a "version" with one id, or "versions" with one for each id.');
  return new Map(ids.map((id, i) => [id, given[i] as string]));
}

async function staleItem(tx: Transaction, item: ReviewRecord): Promise<CustodyError> {
  const [ruling] = await readRulings(tx, [item]);
  if (ruling) return staleVersion(item.id, ruling);
  const what = item.plan ? "its preview is different" : "its text or its copies are different";
  const why = item.status === "erased" || item.status === "revoked" ? `it is ${item.status}` : what;
  return conflict(`${item.id} has changed since you read it: ${why}. Nothing was changed. Read it again first.`);
}

async function requireDecidable(tx: Transaction, item: ReviewRecord): Promise<void> {
  const { id, status, review } = item;
  if (status === "erased" || status === "revoked")
    throw conflict(`${id} is ${status}, and a reviewer cannot change that. Leave it out; nothing was decided.`);
  if (review !== null && review !== "approved") return;
  const [ruling] = await readRulings(tx, [item]);
  const why = ruling ? `: it was ${describeChange(ruling)}` : "";
  throw conflict(`${id} is not held for review${why}. To withdraw it, revoke it by id; nothing was decided.`);
}

const isReversedBy = (hold: ReviewerHold, { review, plan }: ReviewRecord): boolean =>
  hold === "approved"
    ? !plan && (review === "rejected" || review === "declined")
    : review === "confirmed" || plan?.status === "approved";

export async function chooseItems(
  session: Session,
  tx: Transaction,
  request: Decision,
  hold: ReviewerHold,
): Promise<Chosen> {
  const { caller } = session;
  const seen = versionsGiven(request);
  const items = await requireItems(tx, tx.now, request.ids ?? [], scopesFor(caller, request.scope));
  const stale = items.find(({ id, version }) => (seen.get(id) ?? version) !== version);
  if (stale) throw await staleItem(tx, stale);
  const undecided = items.filter(({ plan, review }) => !plan && review !== hold);
  for (const item of undecided) await requireDecidable(tx, item);

  const reversed = items.filter((item) => isReversedBy(hold, item));
  const overturned = await readRulings(tx, reversed);
  // Taking an approval back is the safe direction, so that needs no version.
  const unseen = hold === "approved" && overturned.find(({ id, by }) => by !== caller.actor && !seen.has(id));
  if (unseen) {
    throw conflict(
      `${unseen.id} was ${describeChange(unseen)}. Nothing was decided. ` +
        "To overturn that, read the item with review show, and approve it with its version.",
    );
  }

  const named = undecided.map(numberOf);
  const copies: number[][] = [];
  for (const clock of [await queueClock(tx, tx.now), provisionalClock(tx.now)])
    copies.push(await readWaitingCopies(tx, clock, named, { earlier: seen.size > 0 }));
  return { memories: [...named, ...copies.flat()], plans: items.filter(({ plan }) => plan).map(numberOf), overturned };
}

/** The id of one of these memories and plans that belongs to the group. */
async function memberAmong(tx: Transaction, filter: QueueFilter, ids: number[]): Promise<string | undefined> {
  const [memory] = await readHeldAmong(tx, filter, ids);
  if (memory !== undefined) return formatId("mem", memory);
  const [plan] = await listPlanIds(tx, { ...filter, ids }, tx.now, 1);
  return plan === undefined ? undefined : formatId("plan", plan);
}

async function staleGroup(tx: Transaction, filter: QueueFilter, seen: GroupState): Promise<CustodyError> {
  const changed = `The group of waiting items from ${filter.source} has changed since you read it`;
  const fix = "Nothing was changed. Read the queue again first.";
  for await (const entry of readReviews(tx, seen.ledgerSize)) {
    const id = await memberAmong(tx, filter, decidedBy(entry));
    if (id) return conflict(`${changed}: ${id} was ${describeChange(rulingIn(entry, id))}. ${fix}`);
  }
  return conflict(`${changed}: an item has expired, or an incident or an erasure has changed the queue. ${fix}`);
}

const differs = (ids: number[], seen: Tally): boolean => String(tallyOf(ids)) !== String(seen);

export async function chooseGroup(
  session: Session,
  tx: Transaction,
  request: Decision,
  hold: ReviewerHold,
): Promise<Chosen> {
  if (request.versions) throw new CustodyError("invalid-input", 'With a source, give its group\'s "version".');
  const seen = request.version === undefined ? undefined : parseGroupVersion(request.version);
  const asked = filterOf(session, request);
  const filter = seen ? { ...asked, through: Math.min(asked.through ?? seen.newest, seen.newest) } : asked;
  const memories = await readWaiting(tx, await queueClock(tx, tx.now), filter);
  // Approving a plan lets it change real data, so each one must be named.
  const plans = hold === "rejected" ? await listPlanIds(tx, { ...filter, status: "needs_review" }, tx.now) : [];
  if (seen && (differs(memories, seen.memories) || (hold === "rejected" && differs(plans, seen.plans))))
    throw await staleGroup(tx, filter, seen);
  return { memories, plans, overturned: [] };
}
