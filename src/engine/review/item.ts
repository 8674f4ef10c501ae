import type { Request } from "../../api/calls.js";
import type { LineageNode, MemoryExplanation } from "../../api/memories.js";
import type { ReviewItem } from "../../api/trust.js";
import { formatId, idNumber, notFound, requireId } from "../../core/ids.js";
import { clipped } from "../../core/wording.js";
import type { Reader } from "../../store/database.js";
import { readEvidence } from "../../store/queries/evidence.js";
import { type FullMemory, partitionsUnder, readMemories } from "../../store/queries/memories.js";
import type { Session } from "../../store/session.js";
import { explainPlan } from "../actions/review.js";
import { explainMemory } from "../explain/explain.js";

const EVIDENCE_SHOWN = 5;
const EVIDENCE_LENGTH = 4000;

export async function requireMemories(
  reader: Reader,
  names: string[],
  scopes: readonly string[] | undefined,
): Promise<FullMemory[]> {
  const ids = [...new Set(names.map((name) => requireId(name, "mem")))];
  const memories = await readMemories(reader, ids, partitionsUnder(scopes));
  const missing = ids.find((id, i) => memories[i]?.id !== id);
  if (missing !== undefined) throw notFound(formatId("mem", missing));
  return memories;
}

export const isPlan = (id: string): boolean => idNumber(id, "plan") !== undefined;

async function explainItem(session: Session, id: string): Promise<MemoryExplanation> {
  if (isPlan(id)) return explainPlan(session, id);
  const [memory] = await requireMemories(session.store.reader, [id], session.caller.scopes);
  return explainMemory(session, memory as FullMemory);
}

export async function showItem(session: Session, { id }: Request<"review.show">): Promise<ReviewItem> {
  const { store } = session;
  const explanation = await explainItem(session, id);
  const { trusted } = (await store.rules()).policy;
  const isTrusted = (event: LineageNode): number => Number(trusted.has(event.class ?? ""));
  const events = explanation.lineage.from
    .flatMap((event) => (event.kind === "model" ? event.from : event))
    .reverse()
    .sort((a, b) => isTrusted(a) - isTrusted(b))
    .filter(({ kind }) => kind === "user" || kind === "tool")
    .slice(0, EVIDENCE_SHOWN);
  const texts = await readEvidence(
    store.reader,
    events.map((event) => requireId(event.id, "evt")),
  );
  const evidence = events.flatMap((event) => {
    const body = texts.get(requireId(event.id, "evt"))?.body;
    const text = body && clipped(body, EVIDENCE_LENGTH);
    return text ? { id: event.id, tool: event.tool ?? null, class: event.class ?? null, text } : [];
  });
  return { ...explanation, evidence };
}
