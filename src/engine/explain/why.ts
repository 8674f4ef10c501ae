import type { Request } from "../../api/calls.js";
import type { Why, WhyForModel, WhyQuestion } from "../../api/memories.js";
import { classesOf } from "../../core/basis.js";
import { scopesFor, sees } from "../../core/caller.js";
import { CustodyError } from "../../core/errors.js";
import { formatId, notFound, requireId } from "../../core/ids.js";
import { fold } from "../../core/text/fold.js";
import { safeText } from "../../core/text/safe-text.js";
import { isoTime } from "../../core/time.js";
import { counted } from "../../core/wording.js";
import type { Entry } from "../../ledger/entries.js";
import { listMemoryIds } from "../../store/queries/listing.js";
import { type FullMemory, partitionsUnder, readablePartitions, readMemories } from "../../store/queries/memories.js";
import { findRefusals, type RefusalFilter } from "../../store/queries/refusals.js";
import { readEntries } from "../../store/queries/tree.js";
import type { Session } from "../../store/session.js";
import { allOf, type Query } from "../../store/sql.js";
import type { Store } from "../../store/store.js";
import { conversationRef } from "../conversations/conversation-ref.js";
import { textDigest } from "../memories/writes.js";
import { searchMemories } from "../search/search.js";
import { explainDecision, explainMemory } from "./explain.js";
import { lineageTree } from "./lineage-tree.js";

interface Audience extends Pick<RefusalFilter, "scopes" | "own"> {
  partitions: Query;
  /** Whether a memory that only contains the text counts. For a model that would be a way to read refused text. */
  partialMatches: boolean;
}

const SEARCHED = 200;

async function memoriesFor(
  store: Store,
  question: WhyQuestion,
  audience: Audience,
  limit: number,
): Promise<FullMemory[]> {
  const { reader } = store;
  const read = (ids: number[]): Promise<FullMemory[]> => readMemories(reader, ids, audience.partitions);
  if (question.id !== undefined) return read([requireId(question.id, "mem", "evt", "plan")]);
  if (question.source !== undefined)
    return read(
      await listMemoryIds(
        reader,
        { scopes: audience.scopes, source: question.source, also: audience.partitions },
        undefined,
        limit,
      ),
    );
  if (question.entry !== undefined) {
    const entry = (await readEntries(reader, [question.entry])).get(question.entry);
    return read(entry?.decision?.repeats ? [entry.decision.repeats] : (entry?.nodes ?? []).map(({ id }) => id));
  }
  const query = safeText(question.text as string);
  const folded = fold(query);
  const matches = await searchMemories(reader, {
    query,
    partitions: audience.partitions,
    condition: allOf(),
    limit: SEARCHED,
  });
  const memories = await read(matches.map(({ id }) => id));
  const digest = textDigest(store, folded);
  const exact = memories.filter((memory) => memory.digest === digest || memory.excerpt_digest === digest);
  const partial = audience.partialMatches
    ? memories.filter((memory) => fold(memory.content ?? "").includes(folded))
    : [];
  return [...new Set([...exact, ...partial])].slice(0, limit);
}

async function lookUp(
  store: Store,
  question: WhyQuestion,
  audience: Audience,
  limit: number,
): Promise<[FullMemory[], Entry[]]> {
  const { id, text, source, entry } = question;
  if ([id, text, source, entry].filter((given) => given !== undefined).length !== 1) {
    throw new CustodyError("invalid-input", "why: give exactly one of id, text, source and entry.");
  }
  const digest = text === undefined ? undefined : textDigest(store, fold(safeText(text)));
  const denied =
    id === undefined ? await findRefusals(store.reader, { ...audience, digest, source, entry }, limit) : [];
  const entries = await readEntries(store.reader, denied);
  return [await memoriesFor(store, question, audience, limit), denied.map((index) => entries.get(index) as Entry)];
}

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
  for (const entry of denied) {
    const quoted = entry.decision?.quoted;
    const lineage = quoted === undefined ? undefined : await lineageTree(store.reader, caller, quoted);
    answer.refusals.push({ ...(await explainDecision(store.reader, entry)), ...(lineage && { lineage }) });
  }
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
