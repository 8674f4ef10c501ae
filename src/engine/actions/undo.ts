import type { Work } from "../../api/action-calls.js";
import type { Request } from "../../api/calls.js";
import { CustodyError } from "../../core/errors.js";
import { safeText } from "../../core/text/safe-text.js";
import type { Reader } from "../../store/database.js";
import { type FullPlan, readPlan } from "../../store/queries/plans.js";
import type { Session } from "../../store/session.js";
import { enter } from "../conversations/events.js";
import { whyNotUndone } from "./display.js";
import { addPlan, directConversation, placePlan } from "./plan.js";
import { appendPlans, endingOf, move, requirePlan, statusOf } from "./standing.js";
import { exactView, readRecord } from "./views.js";

function obstacle(plan: FullPlan, now: number): string | undefined {
  if (plan.undoes !== null) return "is itself an undo. Make a new plan to redo the change";
  if (plan.state !== "applied") return `is ${statusOf(plan, now)}, and only an applied plan can be undone`;
  if (plan.salt === null)
    return "has been erased, along with the values that an undo would restore. Fix the data by hand";
  return endingOf(plan).effects
    ? undefined
    : "was settled by hand, so the values to restore are not known. Fix the data by hand";
}

/** For an applied plan: why its latest undo failed, or why none can be tried. */
export async function readUndoFailure(reader: Reader, plan: FullPlan, now: number): Promise<string | null> {
  if (plan.state !== "applied") return null;
  const why = obstacle(plan, now);
  if (why) return `It ${why}.`;
  const undo = plan.undone === null ? undefined : await readPlan(reader, plan.undone);
  return undo && undo.state !== "applying" ? whyNotUndone(await readRecord(reader, undo, now)) : null;
}

/** Records an undo with its intent. It is a person's request and depends on nothing, so no incident stands in its way. */
export async function beginUndo(session: Session, request: Request<"actions.undo">): Promise<Work> {
  const { store } = session;
  const { id, user, lease, refusal } = request;
  const chat = directConversation(session, (await requirePlan(session, store.reader, id)).scope, user);
  return store.commit({
    conversations: chat.involved,
    async run(tx) {
      const original = await requirePlan(session, tx, id);
      const earlier = original.undone === null ? undefined : await readPlan(tx, original.undone);
      if (earlier && ["applying", "applied", "unknown"].includes(earlier.state))
        return { ...exactView(earlier, tx.now, original), repeat: true };
      const why = obstacle(original, tx.now);
      if (why) throw new CustodyError("conflict", `${id} ${why}.`);

      const state = enter(tx, chat, true);
      const placed = placePlan(tx, chat, state, false);
      const undo = addPlan(
        tx,
        state,
        placed,
        {
          steps: [],
          problems: refusal === undefined ? [] : [{ step: null, rule: "invalid", message: safeText(refusal) }],
        },
        {
          ...{ request: null, runs: "", source: null, ops: original.ops, external: original.external },
          undoes: original.id,
          receipt: store.digest(`undo\n${original.receipt}\n${original.undone}`),
        },
      );
      original.undone = undo.id;
      const reason = safeText(request.reason);
      if (refusal !== undefined) {
        move(tx, undo, { status: "refused", by: chat.actor, reason });
        appendPlans(tx, chat.actor, "plan", [undo, original], { reason, undoes: original.id });
        return exactView(undo, tx.now, original);
      }
      move(tx, undo, { status: "applying", by: chat.actor, reason }, tx.now + lease);
      appendPlans(tx, chat.actor, "intent", [undo, original], { reason, undoes: original.id });
      return { ...exactView(undo, tx.now, original), started: true };
    },
  });
}
