import type { Request } from "../../api/calls.js";
import type { Reviewed } from "../../api/review.js";
import { scopesFor } from "../../core/caller.js";
import { CustodyError, hasCode } from "../../core/errors.js";
import { safeText } from "../../core/text/safe-text.js";
import { type Entry, toRuns } from "../../ledger/entries.js";
import { readProvisionalEquals } from "../../store/queries/provisional.js";
import { readOverdue, setHold } from "../../store/queries/queue.js";
import { readReviews } from "../../store/queries/reviews.js";
import type { Session } from "../../store/session.js";
import type { Transaction } from "../../store/transaction.js";
import { decidePlans, expirePlans, plansToDecide } from "../actions/review.js";
import { decidedBy } from "../explain/rulings.js";
import { type Chosen, chooseGroup, chooseItems, type ReviewerHold } from "./chosen.js";
import { queueClock } from "./queue.js";

/** How many of the newest decisions a repeated call is looked for among. */
const RECENT_REVIEWS = 1000;

function answerOf(entry: Pick<Entry, "index" | "change">): Reviewed {
  const provisional = entry.change?.provisional as number | undefined;
  return {
    decided: decidedBy(entry).length - (provisional ?? 0),
    entry: entry.index,
    ...(provisional && { provisional }),
  };
}

/** What the call did, if it has been made before. */
async function earlierAnswer(tx: Transaction, call: string): Promise<Reviewed | undefined> {
  for await (const entry of readReviews(tx, 0, RECENT_REVIEWS)) if (entry.change?.call === call) return answerOf(entry);
  return undefined;
}

export function decideItems(
  session: Session,
  request: Request<"review.approve">,
  hold: ReviewerHold,
): Promise<Reviewed> {
  const { store, caller } = session;
  const { ids, source, scope } = request;
  if ((ids === undefined) === (source === undefined)) {
    throw new CustodyError(
      "invalid-input",
      "Say what to decide: give either ids, or a source to decide all of its items.",
    );
  }
  const reason = safeText(request.reason);
  // A call that has been made finds its own versions stale. If its answer was lost, it must not hear of a conflict.
  const versions = request.versions ?? request.version;
  const call = versions && store.digest(JSON.stringify([caller.actor, hold, ids, source, scope, versions, reason]));
  return store.commit({
    async run(tx) {
      let chosen: Chosen;
      try {
        chosen = await (ids ? chooseItems : chooseGroup)(session, tx, request, hold);
      } catch (error) {
        const answer = call && hasCode(error, "conflict") && (await earlierAnswer(tx, call));
        if (answer) return answer;
        throw error;
      }
      const { overturned } = chosen;
      // A provisional note with the same text would go on being recalled, whichever source it came from.
      const equals = hold === "rejected" ? await readProvisionalEquals(tx, chosen.memories) : [];
      const memories = [...new Set([...chosen.memories, ...equals])];
      const plans = await plansToDecide(tx, chosen.plans, scopesFor(caller, scope), hold);
      if (memories.length + plans.length === 0) return { decided: 0, entry: null };
      await setHold(tx, memories, hold);
      const stated = decidePlans(tx, plans, { hold, by: caller.actor, reason });
      const overturns = overturned.length > 0 ? [...new Set(overturned.map(({ entry }) => entry))] : undefined;
      const provisional = memories.length - new Set(chosen.memories).size || undefined;
      const change = { call, held: toRuns(memories), hold, overturns, ...stated, provisional, reason, source };
      const index = tx.append({ actor: caller.actor, scope, type: "review", change });
      return { ...answerOf({ index, change }), ...(overturns && { overturned }) };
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
