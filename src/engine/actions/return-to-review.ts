import type { Work } from "../../api/action-calls.js";
import { REVIEW_WINDOW } from "../../api/review.js";
import { CustodyError } from "../../core/errors.js";
import { withoutPrivate } from "../../core/text/private.js";
import type { Session } from "../../store/session.js";
import { conversationRef } from "../conversations/conversation-ref.js";
import { repeatHider } from "../conversations/private-words.js";
import { APPLY_WINDOW, appendPlans, move, previewsOf, requirePlan, wasApproved } from "./standing.js";
import { readWork } from "./views.js";

/** Takes back the intent and the approval of a plan whose previews are no longer the ones that were approved. */
export async function returnToReview(session: Session, id: string, given: string[] = []): Promise<Work> {
  const { store, caller } = session;
  const { name, scope, person } = await requirePlan(session, store.reader, id);
  const chat = conversationRef(session, { id: name ?? id, scope, user: person ?? undefined });
  return store.commit({
    conversations: chat.involved,
    async run(tx) {
      const plan = await requirePlan(session, tx, id);
      if (plan.state !== "applying") return readWork(tx, plan, tx.now);
      const earlier = previewsOf(plan);
      if (plan.salt === null) {
        plan.receipt = null;
        move(tx, plan, { status: "refused", by: caller.actor });
      } else if (wasApproved(plan) && given.length === earlier.length) {
        const hide = repeatHider(tx, chat);
        const previews = given.map(withoutPrivate).map((preview) => hide?.(preview) ?? preview);
        plan.ending = JSON.stringify({ revised: { previews, earlier } });
        const expires = Math.max(plan.seen + REVIEW_WINDOW, tx.now + APPLY_WINDOW);
        move(tx, plan, { status: "needs_review", by: caller.actor }, expires);
      } else {
        throw new CustodyError(
          "invalid-input",
          "Only an approved plan goes back to review, with a preview for each step.",
        );
      }
      appendPlans(tx, caller.actor, "outcome", [plan]);
      return readWork(tx, plan, tx.now);
    },
  });
}
