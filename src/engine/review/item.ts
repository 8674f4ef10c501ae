import type { Request } from "../../api/calls.js";
import type { MemoryExplanation } from "../../api/memories.js";
import type { ReviewItem, ReviewRecord } from "../../api/review.js";
import { type FullMemory, readMemories } from "../../store/queries/memories.js";
import type { Session } from "../../store/session.js";
import { explainPlan } from "../actions/review.js";
import { explainMemory } from "../explain/explain.js";
import { numberOf, readRulings } from "../explain/rulings.js";
import { evidenceOf, foldLineage } from "./evidence.js";
import { requireItem } from "./queue.js";

async function explainItem(session: Session, item: ReviewRecord): Promise<MemoryExplanation> {
  if (item.plan) {
    const [ruling] = await readRulings(session.store.reader, [item]);
    return { ...(await explainPlan(session, item.id)), ...(ruling && { ruling }) };
  }
  const [memory] = await readMemories(session.store.reader, [numberOf(item)]);
  return explainMemory(session, memory as FullMemory);
}

export async function showItem(session: Session, { id, after }: Request<"review.show">): Promise<ReviewItem> {
  // The version is read first, so that it is never newer than what is shown with it.
  const item = await requireItem(session, id);
  const explanation = await explainItem(session, item);
  return {
    ...explanation,
    lineage: await foldLineage(session.store.reader, explanation.lineage),
    ...(await evidenceOf(session, item, after)),
    ...(item.copies && { copies: item.copies }),
    ...(item.provisional && { provisional: item.provisional }),
    version: item.version,
  };
}
