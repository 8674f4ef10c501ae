import type { Request, Results } from "../../api/calls.js";
import type { EventInput, Shortened, Witnessed } from "../../api/conversation.js";
import type { Context, SeenEvent } from "../../core/context.js";
import { formatId } from "../../core/ids.js";
import { isStatefulResult, placeEvent } from "../../core/lineage.js";
import { grants, within } from "../../core/scope.js";
import type { Classification } from "../../core/sources.js";
import type { ConversationState } from "../../store/queries/conversations.js";
import { type RecalledAncestor, readRecalled } from "../../store/queries/lineage.js";
import { pinId } from "../../store/queries/rules.js";
import type { Session } from "../../store/session.js";
import type { Transaction } from "../../store/transaction.js";
import { type ConversationRef, conversationRef } from "./conversation-ref.js";
import {
  addEvent,
  type EventDraft,
  enter,
  handOffAnswer,
  linkToCaller,
  requireEvent,
  reshow,
  reshowCaller,
} from "./events.js";
import { requireParentsUser } from "./parent.js";
import { type Prepared, prepareAll, prepareEvent } from "./prepare.js";
import { hideIn, repeatHider } from "./private-words.js";
import { contextId, dropEvent } from "./reset.js";
import { restoreEvidence } from "./restore.js";
import { addShortened, remainderOf } from "./shorten.js";

export const mayRead = (chat: ConversationRef, memory: { scope: string; owner: string }): boolean =>
  grants(chat.readable, memory.scope) && (memory.owner === "" || memory.owner === chat.owner);

export function ruleFor(tx: Transaction, chat: ConversationRef, event: Prepared): Classification | undefined {
  const { tool, url = null, final_url = null, revision = null, at = tx.now } = event;
  if (!tool) return undefined;
  const call = { tool, scope: chat.scope, url, finalUrl: final_url, revision, at, seen: tx.now };
  return event.selfReportedUrl ? tx.rules.sources.classifySelfReported(call) : tx.rules.sources.classify(call);
}

/** Whether the tool's definition differs from the pinned one, with no rule that vouches for the new revision. */
function hasChanged(tx: Transaction, chat: ConversationRef, { tool, revision }: Prepared): boolean {
  const pin = tool && revision ? tx.rules.pins.get(pinId(chat.scope, tool)) : undefined;
  if (!pin || pin.revision === revision) return false;
  return ![...tx.rules.policy.document.sources, ...tx.rules.grants].some(
    (rule) => rule.tool === tool && rule.revision === revision && within(rule.scope ?? chat.scope, chat.scope),
  );
}

const replyOf = ({ reply }: ConversationRef, state: ConversationState): number | undefined =>
  reply === undefined ? undefined : requireEvent(state, reply).id;

function witnessTool(tx: Transaction, chat: ConversationRef, state: ConversationState, event: Prepared): SeenEvent {
  const { context } = state;
  const answer = event.subagent === undefined ? undefined : handOffAnswer(tx, event.subagent);
  const marks = new Set(event.marks);
  if (answer) marks.add("relay");
  else if (event.subagent !== undefined || hasChanged(tx, chat, event)) marks.add("unverified");
  // What a sub-agent keeps between calls is in its own lineage, unless it went through a tool.
  if (answer && tx.conversation(event.subagent as string)?.context.statefulCalls.length === 0) marks.add("stateless");

  const rule = ruleFor(tx, chat, event);
  if (placeEvent("tool", [...marks], rule).contextual) {
    const tool = event.tool as string;
    if (isStatefulResult(tool, [...marks], tx.rules.sources.keepsState(tool, chat.scope))) marks.add("stateful");
    reshowCaller(tx, state, chat.reply);
  }
  const earlierCalls = marks.has("stateful") ? context.statefulCalls.filter(({ id }) => !context.holds(id)) : [];
  // A result of unknown age and origin may be a dropped one, which the host has edited since.
  const isOld = event.marks.includes("unverified") && event.at === null;
  const seen = addEvent(tx, state, hideIn(event, repeatHider(tx, chat)), {
    marks: [...marks],
    rule,
    parents: [answer, isOld ? context.history : undefined, ...earlierCalls].filter((parent) => parent !== undefined),
    answers: replyOf(chat, state),
  });
  if (!event.marks.includes("relay"))
    tx.count(chat.scope, "result", event.tool as string, seen.class ?? "relay", 1, seen.at ?? tx.now);
  return seen;
}

/** Unless the host says, text that follows a reset and has nothing new to reply to is taken for a summary. */
function isFromContext(context: Context, { origin }: Prepared): boolean {
  if (origin === undefined) return context.prompted;
  return origin !== "unseen" && origin.context === contextId(context);
}

function witnessModel(tx: Transaction, chat: ConversationRef, state: ConversationState, event: Prepared): SeenEvent {
  const { history } = state.context;
  const stateful = event.called?.some((tool) => tx.rules.sources.keepsState(tool, chat.scope));
  return addEvent(tx, state, event, {
    marks: stateful ? [...event.marks, "stateful"] : event.marks,
    parents: history && !isFromContext(state.context, event) ? [history] : [],
  });
}

/** `unresolved` is how many hits came back with no id that this conversation may read. */
export function addRecall(
  tx: Transaction,
  chat: ConversationRef,
  state: ConversationState,
  memories: RecalledAncestor[],
  unresolved: number,
  draft: EventDraft = { kind: "recall", agent: chat.agent },
  turn?: string,
): SeenEvent {
  // A memory from beyond the granted scopes keeps its lineage, so that revocation finds it, but lends no trust.
  const parents = memories.map((memory) => (mayRead(chat, memory) ? memory : { ...memory, basis: "" }));
  const marks = [...(draft.marks ?? []), ...(unresolved > 0 ? ["unresolved" as const] : [])];
  const event = addEvent(tx, state, draft, {
    answers: turn === undefined ? undefined : requireEvent(state, turn).id,
    marks,
    parents,
    recalled: memories,
  });
  if (unresolved > 0) tx.count(chat.scope, "unresolved", "recall", "", unresolved);
  return event;
}

async function witnessRecall(
  tx: Transaction,
  chat: ConversationRef,
  state: ConversationState,
  event: Prepared,
): Promise<SeenEvent> {
  const named = event.recalled ?? [];
  const ids = named.filter((id) => id !== undefined);
  const memories = ids.length > 0 ? await readRecalled(tx, ids) : [];
  const readable = new Set(memories.filter((memory) => mayRead(chat, memory)).map(({ id }) => id));
  const unresolved = named.filter((id) => id === undefined || !readable.has(id)).length;
  return addRecall(tx, chat, state, memories, unresolved, event);
}

export const knownEvent = (tx: Transaction, chat: ConversationRef, event: Prepared): SeenEvent | undefined =>
  event.event_digest ? tx.conversation(chat.digest)?.context.identified.get(event.event_digest) : undefined;

function witnessPart(tx: Transaction, chat: ConversationRef, event: Prepared): SeenEvent | Promise<SeenEvent> {
  const resumed = (tx.conversation(chat.digest)?.context.eventCount ?? 0) > 0;
  const state = enter(tx, chat, event.kind === "user");
  if (event.kind === "tool") return witnessTool(tx, chat, state, event);
  if (event.kind === "recall") return witnessRecall(tx, chat, state, event);
  if (event.kind === "model") return witnessModel(tx, chat, state, event);
  if (event.kind === "system") return addEvent(tx, state, event, { answers: replyOf(chat, state) });
  if (!chat.caller) return addEvent(tx, state, event);
  // A sub-agent's prompt arrives in the user's role, but its caller's model wrote it.
  const link = resumed ? linkToCaller(tx, state, chat) : state.context.callerLink;
  return addEvent(tx, state, { ...event, kind: "model" }, link && { parents: [link], standalone: true });
}

export async function witnessEvent(tx: Transaction, chat: ConversationRef, event: Prepared): Promise<SeenEvent> {
  for (const part of event.ahead ?? []) await witnessPart(tx, chat, part);
  return witnessPart(tx, chat, event);
}

export const involvedIn = (chat: ConversationRef, events: readonly Prepared[]): string[] => [
  ...chat.involved,
  ...events.flatMap((event) => event.subagent ?? []),
];

export const appendWitness = (tx: Transaction, chat: ConversationRef): number =>
  tx.append({ actor: chat.actor, scope: chat.scope, type: "witness" });

/** Witnessing a known event stores nothing, but shows it to the model again. */
export function showAgain(tx: Transaction, chat: ConversationRef, known: readonly SeenEvent[]): void {
  const context = tx.conversation(chat.digest)?.context;
  if (context?.withParts(known).some(({ id }) => !context.holds(id))) reshow(tx, enter(tx, chat), known);
}

function answerFor(context: Context, event: SeenEvent, repeat: boolean): Witnessed["events"][number] {
  const answer: Witnessed["events"][number] = { id: formatId("evt", event.id), class: event.class, repeat };
  if (event.kind === "tool" && event.answers !== null) answer.reply = formatId("evt", event.answers);
  if (context.failures.has(event.id)) answer.error = true;
  const parts = context.parts.of(event);
  if (parts.length > 0) answer.parts = parts.map(({ id }) => formatId("evt", id));
  const documents = context.parts.documentsOf(event);
  if (documents.length > 0)
    answer.documents = documents.map(({ id, ...span }) => ({ id: formatId("evt", id), ...span }));
  if (event.prefix !== null) answer.prefix = event.prefix;
  return answer;
}

/** In the same commit as the result, so that no other call finds the context tainted by it. */
function shortenAtOnce(
  tx: Transaction,
  chat: ConversationRef,
  seen: SeenEvent,
  given: EventInput,
): Shortened | undefined {
  const remainder = given.kind === "tool" && given.shorten ? remainderOf(tx, seen, given.result) : undefined;
  if (!remainder) return undefined;
  const state = tx.conversation(chat.digest) as ConversationState;
  dropEvent(tx, state, seen);
  return addShortened(tx, chat, seen, remainder);
}

/**
 * A host may store the bare question, and have sent it inside a template. The user said it once: as their message, it
 * would be learnt again, and would bring back words that they have since had erased.
 */
const asRewording = (event: Prepared): Prepared =>
  event.earlier && event.kind === "user" ? { ...event, kind: "system" } : event;

export function witness(session: Session, request: Request<"conversation.witness">): Promise<Witnessed> {
  const chat = conversationRef(session, request.conversation);
  const { parent } = request.conversation;
  const prepared = prepareAll(request.events, (event) => prepareEvent(session, chat, event));
  return session.store.commit({
    conversations: involvedIn(chat, prepared),
    async run(tx) {
      if (parent) await requireParentsUser(session.store, tx, chat, parent);
      await restoreEvidence(tx, chat, prepared);
      const events: Witnessed["events"] = [];
      const repeats: SeenEvent[] = [];
      const lastNewReply = prepared.findLastIndex((event) => event.kind === "model" && !knownEvent(tx, chat, event));
      for (const [i, event] of prepared.entries()) {
        const known = knownEvent(tx, chat, event);
        if (!known) showAgain(tx, chat, repeats.splice(0));
        const seen = known ?? (await witnessEvent(tx, chat, i > lastNewReply ? asRewording(event) : event));
        const shortened = shortenAtOnce(tx, chat, seen, request.events[i] as EventInput);
        if (known && !shortened && event.shown !== false) repeats.push(known);
        const answer = answerFor(
          (tx.conversation(chat.digest) as ConversationState).context,
          seen,
          known !== undefined,
        );
        events.push(shortened ? { ...answer, shortened } : answer);
      }
      showAgain(tx, chat, repeats);
      const entry = tx.unstated ? appendWitness(tx, chat) : null;
      const evidenceVersion = tx.conversation(chat.digest)?.row.evidence_version;
      return evidenceVersion ? { events, entry, evidenceVersion } : { events, entry };
    },
  });
}

export function isKnown(
  session: Session,
  request: Request<"conversation.known">,
): Promise<Results["conversation.known"]> {
  const chat = conversationRef(session, request.conversation);
  const event = prepareEvent(session, chat, request.event);
  return session.store.commit({
    conversations: [chat.digest],
    run(tx) {
      const known = knownEvent(tx, chat, event);
      const reply = known && (known.answers ?? tx.conversation(chat.digest)?.context.replyBefore(known.id));
      return { known: known !== undefined, reply: reply ? formatId("evt", reply) : undefined };
    },
  });
}
