import type { Request } from "../../api/calls.js";
import type { Why, WhyForModel } from "../../api/memories.js";
import { classesOf } from "../../core/basis.js";
import { scopesFor, sees } from "../../core/caller.js";
import { formatId, notFound, requireId } from "../../core/ids.js";
import { isoTime } from "../../core/time.js";
import { counted } from "../../core/wording.js";
import { partitionsUnder, readablePartitions } from "../../store/queries/memories.js";
import type { Session } from "../../store/session.js";
import { conversationRef } from "../conversations/conversation-ref.js";
import { explainMemory, explainRefusal } from "./explain.js";
import { lineageTree } from "./lineage-tree.js";
import { lookUp } from "./matches.js";

function summarize({ memories, refusals }: Omit<Why, "summary">): string {
  if (memories.length + refusals.length > 1) {
    return `${counted(memories.length, "stored memory", "stored memories")} and ${counted(refusals.length, "denied proposal", "denied proposals")} are shown.`;
  }
  if (refusals[0]) return `Not remembered: denied under the rule ${refusals[0].rule}.`;
  return (
    memories[0]?.summary ??
    "No stored memory and no denied proposal matches. A denial is found only by its whole text, or by its source."
  );
}

export async function why(session: Session, request: Request<"memories.why">): Promise<Why> {
  const { store, caller } = session;
  const scopes = scopesFor(caller, request.scope);
  const [found, denied] = await lookUp(
    store,
    request,
    { scopes, partitions: partitionsUnder(scopes), partialMatches: true },
    request.limit ?? 10,
  );
  if (request.id !== undefined && found.length === 0) {
    const lineage = await lineageTree(store.reader, caller, requireId(request.id, "mem", "evt", "plan"));
    if (lineage?.id !== request.id || lineage.kind === "memory" || !sees(caller, lineage.scope ?? undefined))
      throw notFound(request.id);
    return {
      summary: `${request.id} is ${lineage.kind === "plan" ? "a plan" : `a ${lineage.kind} event`}.`,
      memories: [],
      refusals: [],
      lineage,
    };
  }
  if (request.id !== undefined && formatId("mem", found[0]?.id ?? 0) !== request.id) throw notFound(request.id);
  const answer: Omit<Why, "summary"> = { memories: [], refusals: [] };
  for (const memory of found) answer.memories.push(await explainMemory(session, memory));
  for (const entry of denied) answer.refusals.push(await explainRefusal(session, entry));
  return { summary: summarize(answer), ...answer };
}

export async function whyForModel(
  session: Session,
  { conversation, ...question }: Request<"conversation.why">,
): Promise<WhyForModel> {
  const chat = conversationRef(session, conversation);
  const audience = {
    scopes: [chat.scope],
    own: chat,
    partitions: readablePartitions(chat.readable, chat.owner),
    partialMatches: false,
  };
  const [memories, denied] = await lookUp(session.store, question, audience, 10);
  return {
    memories: memories.map(({ id, status, rule, origin, basis, at }) => ({
      id: formatId("mem", id),
      status,
      rule,
      origin,
      basis: classesOf(basis),
      at: isoTime(at),
    })),
    refusals: denied.map(({ index, decision, time }) => ({ entry: index, rule: decision?.rule ?? null, at: time })),
  };
}
