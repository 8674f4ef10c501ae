import type { Request } from "../../api/calls.js";
import type { ErasureReceipt } from "../../api/incidents.js";
import { CustodyError } from "../../core/errors.js";
import { type Remnant, remnantOfUrls } from "../../core/remnant.js";
import { safeText } from "../../core/text/safe-text.js";
import { isoTime } from "../../core/time.js";
import { nameDigestOf } from "../../ledger/digests.js";
import { toRuns } from "../../ledger/entries.js";
import * as erasure from "../../store/queries/erasure.js";
import { interruptLearning } from "../../store/queries/learning.js";
import { destroyFailureDetails } from "../../store/queries/outbox.js";
import { destroyPlans } from "../../store/queries/plans.js";
import type { Session } from "../../store/session.js";
import type { Transaction } from "../../store/transaction.js";
import { dropTokensOf } from "../tokens/tokens.js";
import { type Assessment, assess, changesNothing } from "./assess.js";
import { receiptFor, rewrittenIds, visibleIds } from "./receipt.js";
import { redact } from "./redact.js";
import { markUnscrubbed, scrubAfterErasure } from "./scrub.js";
import { catchUp, findTarget, type Target } from "./target.js";
import { erasureVersion, requireVersion } from "./version.js";

/** `by` says in the ledger that the user themselves asked for it. */
export type Erasure = Request<"memories.erase"> & { by?: "user" };

/** What each of these records keeps, where that is anything. */
async function remnantsOf(tx: Transaction, { links }: Target, ids: readonly number[]): Promise<[number, Remnant][]> {
  const events = await erasure.readUrls(tx, ids);
  return [
    ...events.map((event): [number, Remnant] => [event.id, remnantOfUrls(event, tx.rules.incidents)]),
    ...ids.filter((id) => links.has(id)).map((id): [number, Remnant] => [id, { copyOf: links.get(id) }]),
  ];
}

/** Returns the erasure's entry. */
async function carryOut(
  { store, caller }: Session,
  tx: Transaction,
  request: Erasure,
  target: Target,
  assessment: Assessment,
): Promise<number> {
  const { destroyed, withdrawn, cascade, redactions, touched, named } = assessment;
  const { filter } = target;
  const ids = destroyed.map(({ id }) => id);
  const plans = destroyed.filter(({ kind }) => kind === "plan").map(({ id }) => id);
  const remnants = await remnantsOf(tx, target, ids);
  await erasure.markErased(tx, withdrawn, target.cascade === "none" ? [] : target.reach.taints);
  await erasure.destroyNodes(tx, ids);
  await erasure.writeRemnants(tx, remnants);
  await destroyPlans(tx, plans);
  await erasure.destroyRefusalDigests(tx, [...new Set([...touched, ...named])]);
  await erasure.destroyNames(tx, named, (name) => nameDigestOf(store.database.meta.secret, name));
  await destroyFailureDetails(tx);
  await interruptLearning(tx, [...touched, ...named]);
  if (filter) await dropTokensOf(tx, { ...request, scope: filter.scope });
  tx.newEpoch();
  const change = {
    by: request.by,
    cascade: toRuns(cascade),
    deep: request.deep ?? false,
    erased: toRuns(ids),
    erasedConversations: toRuns(named),
    reason: safeText(request.reason as string),
    remains: await erasure.digestRemains(tx, ids, named),
    rewritten: toRuns(rewrittenIds(assessment)),
  };
  const author = { actor: caller.actor, scope: filter?.scope };
  const entry = tx.append({ ...author, change, type: "erasure" });
  await redact(store, tx, redactions, { ...author, entry });
  markUnscrubbed(tx, entry);
  return entry;
}

async function preview({ store, caller }: Session, target: Target): Promise<ErasureReceipt> {
  const assessment = await assess(store.reader, target);
  const memories = assessment.destroyed.filter(({ kind }) => kind === "memory");
  return {
    ...(await receiptFor(store.reader, caller, target, assessment)),
    erasedIds: await visibleIds(store.reader, caller, memories),
    version: erasureVersion(store, assessment),
  };
}

export async function erase(session: Session, request: Erasure): Promise<ErasureReceipt> {
  const { store, caller } = session;
  if (!request.preview && request.reason === undefined)
    throw new CustodyError("invalid-input", "reason: say why this is erased. The reason itself stays in the ledger.");
  const target = await findTarget(session, request);
  if (request.preview) return preview(session, target);

  const receipt = await store.commit({
    alone: true,
    // A user's message that was sent earlier would otherwise outlive their erasure.
    inOrder: true,
    async run(tx) {
      await catchUp(tx, target);
      const assessment = await assess(tx, target);
      requireVersion(store, assessment, request.version);
      const counts = await receiptFor(tx, caller, target, assessment);
      if (changesNothing(assessment)) return counts;
      return { ...counts, entry: await carryOut(session, tx, request, target, assessment), at: isoTime(tx.now) };
    },
  });
  const { scrubbed, warnings } = await scrubAfterErasure(store, {
    byId: request.id !== undefined,
    entry: receipt.entry,
  });
  return { ...receipt, preview: false, scrubbed, warnings: [...receipt.warnings, ...warnings] };
}
