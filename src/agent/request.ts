import type { EventInput } from "../api/conversation.js";
import type { Conversation } from "../api/custody.js";
import { LIMITS } from "../core/limits.js";
import type { Edits } from "./edits.js";
import { type PlacedEntry, placeEntries } from "./entries.js";
import type { History, Shown } from "./history.js";
import type { AdapterOptions } from "./options.js";
import { type RecalledMemories, turnIn } from "./recalled-memories.js";
import { shortenResults } from "./shortened-results.js";
import { dropStaleThinking } from "./thinking.js";
import { planWithdrawal, type Thread } from "./withdrawal.js";

/** What a reply must be witnessed with, to tie it to its request. */
export type ReplyOrigin = Pick<EventInput & { kind: "model" }, "context" | "prefix" | "unverified">;

/** Plain data: how to change one request, and what to hand back with its reply. */
export interface PreparedRequest {
  edits: Edits;
  /** The revoked documents to take out of the instructions, with `withoutDocuments`. */
  withdrawn: string[];
  origin: ReplyOrigin;
}

const AUTOMATIC_RECALL = { limit: 5, budget: 2_000 };

interface Recovery {
  edits: Edits;
  withdrawn: string[];
  context: string | null;
  /** The memories that the context holds. Absent if it holds all that were ever recalled. */
  memories?: ReadonlySet<string>;
}

/** Leaves out what an incident reaches, and makes the context hold what is left, no more and no less. */
async function recover(chat: Conversation, thread: Thread): Promise<Recovery> {
  const before = await chat.context();
  const { edits, withdrawn, reset } = planWithdrawal(thread, before, await shortenResults(chat, thread, before));
  if (!reset) return { edits, withdrawn, context: before.context, memories: new Set(before.memories) };
  const { context } = await chat.reset(reset);
  return { edits, withdrawn, context, memories: new Set((await chat.context()).memories) };
}

/** A summary may have taken the place of the user's newest message. Its block then goes ahead of what is left. */
function turnsOf(placed: readonly PlacedEntry[], newest: string | undefined): typeof turnIn {
  const holds = placed.some((entry) => turnIn(entry) === newest);
  const standIn = holds ? undefined : placed.find((entry) => entry.answers.size === 0 && turnIn(entry) === undefined);
  return (entry) => (entry === standIn ? newest : turnIn(entry));
}

export interface RequestParts {
  chat: Conversation;
  /** It has just taken in `shown`. */
  history: History;
  recalled: RecalledMemories;
  shown: Shown;
  recall: AdapterOptions["recall"];
}

/** With no incident, this commits nothing but the turn's one recall. */
export async function prepareRequest({
  chat,
  history,
  recalled,
  shown,
  recall,
}: RequestParts): Promise<PreparedRequest> {
  const intact = await recalled.refresh(chat);
  const { entries, instructions, turnId } = history;
  const documents = history.documents.separate;
  let placed: PlacedEntry[] | undefined;
  const inRequest = (): PlacedEntry[] => {
    placed ??= placeEntries(entries, shown.isAbsent);
    return placed;
  };
  // What the provider holds cannot be edited, so the reply depends on every earlier event.
  const unverified = shown.continues !== undefined || undefined;
  const { userTags } = chat.options;
  const { edits, withdrawn, context, memories }: Recovery =
    intact || unverified
      ? { edits: new Map(), withdrawn: [], context: null }
      : await recover(chat, { shown, entries, placed: inRequest(), instructions, documents, userTags });

  const place = (into: Edits, without?: string): ReturnType<RecalledMemories["place"]> => {
    const turnOf = turnsOf(inRequest(), turnId);
    return recalled.place(inRequest(), into, (entry) =>
      recall === false || turnOf(entry) === without ? undefined : turnOf(entry),
    );
  };
  let fresh: string[] = [];
  if (recall !== false && turnId !== undefined && history.awaitsRecall) {
    const hits = await chat.recall(history.request.slice(0, LIMITS.queryLength), {
      limit: recall?.limit ?? AUTOMATIC_RECALL.limit,
      budget: recall?.budget ?? AUTOMATIC_RECALL.budget,
      quotesOnlyElsewhere: true,
      block: { turn: turnId, shown: recalled.isEmpty ? [] : [...place(new Map(edits), turnId).shown] },
    });
    history.awaitsRecall = false;
    if (hits.length > 0) recalled.setBlock(turnId, hits);
    fresh = hits.map(({ id }) => id);
  }
  const wasEdited = entries.some(({ steps }) => steps.some(({ stored }) => stored.event?.prefix !== undefined));
  if (intact && recalled.isEmpty && !wasEdited) return { edits, withdrawn, origin: { context, unverified } };

  // A block whose recall was dropped for one revoked memory still shows the others.
  const unheld = place(edits).inBlocks.filter((id) => memories && !memories.has(id) && !fresh.includes(id));
  const recalls: EventInput[] = [];
  for (let start = 0; start < unheld.length; start += LIMITS.hitsPerRecall)
    recalls.push({ kind: "recall", hits: unheld.slice(start, start + LIMITS.hitsPerRecall).map((id) => ({ id })) });
  if (recalls.length > 0) await chat.witness(recalls);
  return {
    edits,
    withdrawn,
    origin: { context, unverified, prefix: dropStaleThinking(inRequest(), edits, withdrawn) },
  };
}

/** For a host that shows the model its whole history, whatever a reset has dropped. */
export async function showWhole(chat: Conversation, history: History, recalled: RecalledMemories): Promise<void> {
  if (await recalled.refresh(chat)) return;
  const { events } = await chat.context();
  const keep = new Set([...events, ...placeEntries(history.entries).flatMap(({ ids }) => ids.flat())]);
  if (keep.size > events.length) await chat.reset({ keep: [...keep] });
}
