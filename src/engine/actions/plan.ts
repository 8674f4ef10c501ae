import type { CheckedPlan, Work } from "../../api/action-calls.js";
import { PLAN_LIMITS, type PlanStatus, type Problem } from "../../api/actions.js";
import type { Request } from "../../api/calls.js";
import { REVIEW_WINDOW } from "../../api/review.js";
import { canonicalJson } from "../../core/canonical.js";
import type { Context } from "../../core/context.js";
import { jsonText } from "../../core/decode.js";
import { CustodyError } from "../../core/errors.js";
import { untrustedIn } from "../../core/gate.js";
import { newSalt } from "../../ledger/digests.js";
import type { ConversationState } from "../../store/queries/conversations.js";
import { type FullPlan, readAttempts, readPlansOfCall } from "../../store/queries/plans.js";
import type { Session } from "../../store/session.js";
import type { PlanRow } from "../../store/tables.js";
import type { Transaction } from "../../store/transaction.js";
import { type ConversationRef, conversationRef, isClosed } from "../conversations/conversation-ref.js";
import { enterForCall } from "../conversations/events.js";
import { addNode, type PlacedDraft, placeNode } from "../conversations/nodes.js";
import { repeatHider } from "../conversations/private-words.js";
import { notWitnessed, unwitnessed } from "./evidence.js";
import { equalsRejected, holdFor, holdsPlan } from "./hold.js";
import { begin } from "./intent.js";
import { withoutPrivateText } from "./private-plan.js";
import { APPLY_WINDOW, appendPlans, type Body, bodyOf, historyOf, move, statusOf, wasApproved } from "./standing.js";
import { exactView, REVOKED } from "./views.js";

/** After these nothing has changed, and nobody has said no, so the same request is judged afresh. */
const RETRIABLE: readonly PlanStatus[] = ["refused", "failed", "aborted", "expired"];
/** Kept among a plan's runs once it has been asked for after its approval, so that the asker knows the outcome. */
const ANSWERED = "answered";
const ASKED_AGAIN = "It was asked for again once its arguments were witnessed.";

const CALL_USED: Problem = {
  step: null,
  rule: "invalid",
  message: "This call has already been used, with other arguments. Make a new call.",
};

/** Notes that more runs have asked for a plan. */
function addRuns(tx: Transaction, actor: string, plan: FullPlan, asking: readonly string[]): void {
  const runs = wasApproved(plan) && plan.state !== "needs_review" ? [...asking, ANSWERED] : asking;
  const added = runs.filter((run) => !plan.runs.includes(run));
  if (added.length === 0) return;
  plan.runs = [plan.runs, ...added].join(",");
  appendPlans(tx, actor, "plan", [plan]);
}

/** Whether the host has lately run this held plan, while the model that asked was only ever told that it waits. */
function ranUnannounced(plan: FullPlan, now: number): boolean {
  if (!wasApproved(plan) || plan.runs.includes(ANSWERED)) return false;
  const start = historyOf(plan).findLast(({ status }) => status === "applying");
  return (
    start !== undefined && now < start.at + APPLY_WINDOW && ["applying", "applied", "unknown"].includes(plan.state)
  );
}

/** Where the plans of a person who acts through host code are filed. It has no events, so they depend on nothing. */
export const directConversation = (session: Session, scope: string, user: string | undefined): ConversationRef =>
  conversationRef(session, { id: "custody:direct", scope, user });

export const placePlan = (
  tx: Transaction,
  chat: ConversationRef,
  state: ConversationState,
  contextual: boolean,
): PlacedDraft =>
  placeNode(tx, state, { kind: "plan", at: tx.now, agent: chat.agent ?? null, contextual, parents: [] });

/** Adds the node. The plan still needs its first state, and an entry. */
export function addPlan(
  tx: Transaction,
  state: ConversationState,
  placed: PlacedDraft,
  content: Body,
  fields: Pick<PlanRow, "request" | "runs" | "receipt" | "source" | "ops" | "external" | "undoes">,
): FullPlan {
  const body = jsonText(content, "The plan", PLAN_LIMITS.effectsLength);
  addNode(tx, state, placed, body);
  const { id, conv, salt, basis, agent, seen, contextual } = placed.row;
  const { scope, owner, name, person } = state.row;
  return {
    ...{
      id,
      conv,
      salt,
      basis,
      agent,
      seen,
      contextual,
      scope,
      owner,
      name,
      person,
      revokedBy: placed.revokedBy.join(",") || null,
    },
    ...{ ...fields, body, state: "ready", expires: null, undone: null, history: "[]", ending: null },
  };
}

/** The source that made a conversation untrusted, if any has. */
function culpritOf(tx: Transaction, context: Context, basis: string): string | undefined {
  const [untrusted] = untrustedIn(basis, tx.rules.policy);
  return untrusted && (context.introducers.get(untrusted) ?? untrusted);
}

/** A revoked plan stays refused however often it is asked for, unless a reset has since dropped the cause. */
function staysRefused(tx: Transaction, context: Context, { id, revokedBy }: FullPlan): boolean {
  if (revokedBy === null) return false;
  return (
    id > context.resetId || tx.rules.incidents.some(({ lifted, selector }) => !lifted && selector.ids?.includes(id))
  );
}

function record(session: Session, chat: ConversationRef, checked: CheckedPlan, contextual: boolean): Promise<Work> {
  const { store } = session;
  const { steps, model, lease } = checked;
  if ((steps.length === 0) === (checked.request === undefined))
    throw new CustodyError("invalid-input", "steps: a plan needs at least one step.");
  const actions = jsonText(
    checked.request ?? steps.map(({ op, input }) => [op, input]),
    "The plan",
    PLAN_LIMITS.effectsLength,
  );
  // A person's requests are never taken up in a later run, so the run is part of what is asked.
  const own = contextual ? "" : (checked.run ?? newSalt());
  const request = store.digest(`plan\n${chat.digest}\n${own}\n${canonicalJson(JSON.parse(actions))}`);

  // A call is kept as one more run, which a later turn cannot leave behind.
  const call = checked.call === undefined ? undefined : store.digest(`call\n${checked.call}`);

  const answer = (tx: Transaction, plan: FullPlan, repeat: boolean): Work => {
    const started = lease !== undefined && begin(tx, chat.actor, plan, lease);
    return { ...exactView(plan, tx.now), started, repeat };
  };

  return store.commit({
    conversations: chat.involved,
    async run(tx) {
      const known = tx.conversation(chat.digest);
      const turn = contextual ? (known?.context.turn ?? 0) : 0;
      const run = store.digest(checked.run === undefined ? `turn\n${turn}` : `run\n${checked.run}`);
      const earlier = known ? await readAttempts(tx, known.row.id, request, run) : [];
      const attempts = earlier.filter(({ runs }) => runs.includes(run));
      const runs = call ? [run, call] : [run];
      const stands = (plan: FullPlan): boolean => !RETRIABLE.includes(statusOf(plan, tx.now));
      const used = known && call ? (await readPlansOfCall(tx, known.row.id, call)).find(stands) : undefined;
      if (used?.request === request) {
        addRuns(tx, chat.actor, used, []);
        return answer(tx, used, true);
      }
      const first = used ? undefined : (attempts.find(stands) ?? earlier.find((plan) => ranUnannounced(plan, tx.now)));
      if (first) {
        addRuns(tx, chat.actor, first, runs);
        return answer(tx, first, true);
      }

      const state = enterForCall(tx, chat, !contextual);
      const closed = isClosed(state.row);
      const missing = contextual ? await unwitnessed(tx, state.context, steps) : [];
      const doubted = missing.filter((argument) => holdsPlan(steps, argument));
      const refusals = missing.filter((argument) => !holdsPlan(steps, argument)).map(notWitnessed);
      const placed = placePlan(tx, chat, state, contextual);
      const revoked =
        closed || placed.revokedBy.length > 0 || attempts.some((plan) => staysRefused(tx, state.context, plan));
      const whole = {
        steps: steps.map(({ op, input = null, preview }) => ({ op, input, preview })),
        problems: [...(revoked ? [REVOKED] : []), ...(used ? [CALL_USED] : []), ...checked.problems, ...refusals],
        model,
        request: checked.request,
      };
      const body = withoutPrivateText(whole, repeatHider(tx, chat));
      const { problems } = body;
      const culprit = culpritOf(tx, state.context, placed.row.basis);
      const hold = problems.length > 0 ? undefined : holdFor(checked, culprit, doubted);
      if (hold && doubted.length > 0) body.unwitnessed = doubted.slice(0, PLAN_LIMITS.witnessedValues);

      // A review outlasts the turn that asked for it, so asking again takes up the same plan, and its one approval.
      const reviewed = earlier.find((plan) => ["needs_review", "approved"].includes(statusOf(plan, tx.now)));
      const ended: FullPlan[] = [];
      if (reviewed && problems.length === 0) {
        if (hold || reviewed.state === "approved" || !bodyOf(reviewed).unwitnessed) {
          addRuns(tx, chat.actor, reviewed, runs);
          return answer(tx, reviewed, true);
        }
        // What it waited for has since been witnessed. Left open, it could be approved and have a second effect.
        ended.push(move(tx, reviewed, { status: "expired", by: chat.actor, reason: ASKED_AGAIN }));
        runs.push(reviewed.runs);
      }

      const ops = steps
        .filter((_, i) => !checked.problems.some(({ step, rule }) => step === i && rule === "unknown-operation"))
        .map(({ op }) => op);
      const { owner, scope } = state.row;
      const offered = hold?.userMayConfirm && owner !== "" && !(await equalsRejected(tx, { owner, scope }, body));
      const plan = addPlan(tx, state, placed, closed ? { steps: [], problems: [REVOKED] } : body, {
        ...{
          request,
          runs: runs.join(","),
          source: hold?.group ?? null,
          ops: JSON.stringify(ops),
          external: Number(checked.external),
          undoes: null,
        },
        receipt: store.digest(`receipt\n${request}\n${run}\n${attempts.length}`),
      });
      if (problems.length > 0) move(tx, plan, { status: "refused", by: chat.actor });
      else if (hold) {
        const approver = offered ? "user" : undefined;
        move(tx, plan, { status: "needs_review", by: chat.actor, approver }, tx.now + REVIEW_WINDOW);
      } else move(tx, plan, { status: "ready", by: chat.actor }, tx.now + APPLY_WINDOW);
      const rules = [...new Set(problems.map(({ rule }) => rule))];
      appendPlans(tx, chat.actor, "plan", [plan, ...ended], { operations: ops, policy: tx.rules.policy.digest, rules });
      return answer(tx, plan, false);
    },
  });
}

export const planInConversation = (session: Session, request: Request<"conversation.plan">): Promise<Work> =>
  record(session, conversationRef(session, request.conversation), request, true);

export const planDirectly = (session: Session, request: Request<"actions.plan">): Promise<Work> =>
  record(session, directConversation(session, request.scope, request.user), request, false);
