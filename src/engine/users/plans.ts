import type { Request } from "../../api/calls.js";
import type { Page } from "../../api/memories.js";
import type { UserPlan, UserRuling } from "../../api/users.js";
import { CustodyError } from "../../core/errors.js";
import { notFound, requireId } from "../../core/ids.js";
import { within } from "../../core/scope.js";
import type { Reader } from "../../store/database.js";
import { type FullPlan, listPlanIds, readPlan, readPlans } from "../../store/queries/plans.js";
import type { UserRef } from "../../store/queries/users.js";
import type { Session } from "../../store/session.js";
import { equalsRejected } from "../actions/hold.js";
import {
  APPLY_WINDOW,
  bodyOf,
  digestOf,
  historyOf,
  isOfferedToUser,
  move,
  savePlans,
  statusOf,
  wasApproved,
} from "../actions/standing.js";
import { readRecord } from "../actions/views.js";
import { cursorOf, DEFAULT_PAGE, pageOf } from "../pages.js";
import { userRef } from "./ownership.js";

type Ruling = "approved" | "rejected";

/** Why the user cannot give this ruling, if they cannot. */
async function obstacle(reader: Reader, plan: FullPlan, ruling: Ruling, now: number): Promise<string | undefined> {
  const status = statusOf(plan, now);
  if (status === "refused" && plan.state !== status) return "is revoked, and a user cannot change that.";
  // Until a plan starts, they can take back their own word.
  if (status === "approved" && historyOf(plan).at(-1)?.byUser) return undefined;
  if (status !== "needs_review") return `is ${status}, and does not wait for its user.`;
  if (!isOfferedToUser(plan)) return "is for a reviewer to decide, not its user.";
  if (ruling === "approved" && (await equalsRejected(reader, plan, bodyOf(plan))))
    return "equals a plan that a reviewer rejected, and a user cannot change that.";
  return undefined;
}

const versionOf = (plan: FullPlan): string => `p${historyOf(plan).at(-1)?.entry}`;

async function viewForUser(reader: Reader, plan: FullPlan, now: number): Promise<UserPlan> {
  const record = await readRecord(reader, plan, now);
  const { id, status, preview, earlierPreview, unwitnessed, scope, conversation, basis, at, expires } = record;
  const steps = record.steps.map(({ op, input }) => ({ op, input }));
  const confirmable = status === "needs_review" && !(await obstacle(reader, plan, "approved", now));
  const view = { id, status, preview, steps, unwitnessed, confirmable, scope, conversation, basis, at, expires };
  return { ...view, ...(earlierPreview && { earlierPreview }), version: versionOf(plan) };
}

export async function listPlansForUser(session: Session, request: Request<"user.plans">): Promise<Page<UserPlan>> {
  const { reader, clock } = session.store;
  const { status = "needs_review", conversation, limit = DEFAULT_PAGE } = request;
  const { owner, scope } = userRef(session, request);
  const now = clock();
  const filter = {
    scopes: [scope],
    owner,
    offeredToUser: true,
    status: status === "any" ? undefined : status,
    conversation,
    before: cursorOf(request.after),
  };
  return pageOf(await listPlanIds(reader, filter, now, limit + 1), limit, async (ids) =>
    Promise.all((await readPlans(reader, ids)).map((plan) => viewForUser(reader, plan, now))),
  );
}

/** Another user's id gets the same answer as one that does not exist. */
async function requireOwnPlan(reader: Reader, { owner, scope }: UserRef, id: string): Promise<FullPlan> {
  const plan = await readPlan(reader, requireId(id, "plan"));
  if (plan?.owner !== owner || !within(scope, plan.scope))
    throw notFound(id, "List the user's plans to see their ids.");
  return plan;
}

export function ruleOnPlan(
  session: Session,
  user: UserRef,
  id: string,
  ruling: Ruling,
  version?: string,
): Promise<UserRuling> {
  const { actor } = session.caller;
  return session.store.commit({
    async run(tx) {
      const plan = await requireOwnPlan(tx, user, id);
      const status = statusOf(plan, tx.now);
      const theirs = historyOf(plan).findLast(({ byUser }) => byUser);
      // A second click, or a retry, may come after the host has applied it.
      const isRepeat =
        theirs?.status === ruling && !["needs_review", "refused", "rejected", "expired"].includes(status);
      if (status === ruling || isRepeat) return { id, status, entry: null };
      const why = await obstacle(tx, plan, ruling, tx.now);
      if (why) throw new CustodyError("conflict", `${id} ${why} Nothing was changed.`);
      // Without a version, a second click on the old preview would approve the new one.
      const isUnseen = version === undefined ? wasApproved(plan) : version !== versionOf(plan);
      if (ruling === "approved" && isUnseen) {
        throw new CustodyError(
          "conflict",
          `The preview of ${id} has changed. Nothing was changed. Show the user the plan again, and confirm it with its version.`,
        );
      }

      const step = { status: ruling, by: actor, byUser: true } as const;
      if (ruling === "rejected") move(tx, plan, step);
      else move(tx, plan, { ...step, digest: digestOf(plan) as string }, tx.now + APPLY_WINDOW);
      const change = { by: "user", hold: ruling, ...savePlans(tx, [plan]) };
      return { id, status: ruling, entry: tx.append({ actor, scope: plan.scope, type: "review", change }) };
    },
  });
}
