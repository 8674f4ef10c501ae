import type { Work } from "../../api/action-calls.js";
import type { PlanExplanation, PlanRecord } from "../../api/actions.js";
import type { Request } from "../../api/calls.js";
import type { LineageNode, Page } from "../../api/memories.js";
import { scopesFor } from "../../core/caller.js";
import { listPlanIds, readPlans } from "../../store/queries/plans.js";
import type { Session } from "../../store/session.js";
import { ownerOf } from "../conversations/conversation-ref.js";
import { lineageTree } from "../explain/lineage-tree.js";
import { findIncident } from "../find-incident.js";
import type { Handlers } from "../handler.js";
import { cursorOf, DEFAULT_PAGE, pageOf } from "../pages.js";
import { describePlan } from "./display.js";
import { requirePlan } from "./standing.js";
import { readRecord, readWork } from "./views.js";

export async function listPlans(session: Session, request: Request<"actions.list">): Promise<Page<PlanRecord>> {
  const { store, caller } = session;
  const { status, user, conversation, op, limit = DEFAULT_PAGE } = request;
  const now = store.clock();
  const filter = {
    ...{ scopes: scopesFor(caller, request.scope), status, conversation, op, before: cursorOf(request.after) },
    failedAfterApproval: request.failedAfterApproval,
    owner: user && ownerOf(store, user),
    incident: request.incident === undefined ? undefined : (await findIncident(session, request.incident)).id,
  };
  return pageOf(await listPlanIds(store.reader, filter, now, limit + 1), limit, async (ids) =>
    Promise.all((await readPlans(store.reader, ids)).map((plan) => readRecord(store.reader, plan, now))),
  );
}

export async function showPlan(session: Session, { id }: Request<"actions.show">): Promise<PlanExplanation> {
  const { store, caller } = session;
  const plan = await requirePlan(session, store.reader, id);
  const record = await readRecord(store.reader, plan, store.clock());
  const lineage = (await lineageTree(store.reader, caller, plan.id)) as LineageNode;
  return { ...record, summary: describePlan(record), lineage };
}

/** Adds to `why` what became of a plan, and who approved it. A plan's past is not kept, so not under `asOf`. */
export const withPlanSummary =
  (why: Handlers["memories.why"]): Handlers["memories.why"] =>
  async (session, request, checkpoints) => {
    const answer = await why(session, request, checkpoints);
    if (answer.lineage?.kind !== "plan" || request.asOf !== undefined) return answer;
    const { reader, clock } = session.store;
    const plan = await readRecord(reader, await requirePlan(session, reader, answer.lineage.id), clock());
    return { ...answer, summary: `${answer.summary} ${describePlan(plan)}` };
  };

export async function loadPlan(session: Session, { id }: Request<"actions.load">): Promise<Work> {
  const { reader, clock } = session.store;
  return readWork(reader, await requirePlan(session, reader, id), clock());
}
