import type { Request } from "../../api/calls.js";
import type { Witnessed } from "../../api/conversation.js";
import type { SeenEvent } from "../../core/context.js";
import { formatId } from "../../core/ids.js";
import { grants, within } from "../../core/scope.js";
import type { Classification } from "../../core/sources.js";
import type { ConversationState } from "../../store/queries/conversations.js";
import { type RecalledAncestor, readRecalled } from "../../store/queries/lineage.js";
import { pinId } from "../../store/queries/rules.js";
import type { Session } from "../../store/session.js";
import type { Transaction } from "../../store/transaction.js";
import { type ConversationRef, conversationRef } from "./conversation-ref.js";
import { addEvent, type EventDraft, enter, handOff, linkToCaller } from "./events.js";
import { type Prepared, prepareAll, prepareEvent } from "./prepare.js";
import { restoreEvidence } from "./restore.js";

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

function witnessTool(tx: Transaction, chat: ConversationRef, state: ConversationState, event: Prepared): SeenEvent {
  const answer = event.subagent === undefined ? undefined : handOff(tx, event.subagent);
  const unverified = (event.subagent !== undefined && !answer) || hasChanged(tx, chat, event);
  const marks = [
    ...new Set([...event.marks, ...(answer ? ["relay" as const] : unverified ? ["unverified" as const] : [])]),
  ];
  const seen = addEvent(tx, state, event, {
    marks,
    rule: ruleFor(tx, chat, event),
    parents: answer ? [answer] : [],
  });
  if (!event.marks.includes("relay"))
    tx.count(chat.scope, "result", event.tool as string, seen.class ?? "relay", 1, seen.at ?? tx.now);
  return seen;
}

/** `unresolved` is how many hits came back with no id that this conversation may read. */
export function addRecall(
  tx: Transaction,
  chat: ConversationRef,
  state: ConversationState,
  memories: RecalledAncestor[],
  unresolved: number,
  draft?: EventDraft,
): SeenEvent {
  // A memory from beyond the granted scopes keeps its lineage, so that revocation finds it, but lends no trust.
  const parents = memories.map((memory) => (mayRead(chat, memory) ? memory : { ...memory, basis: "" }));
  const marks = unresolved > 0 ? ["unresolved" as const] : [];
  const event = addEvent(tx, state, draft ?? { kind: "recall", agent: chat.agent }, { marks, parents });
  for (const memory of memories) state.context.addRecalled(memory);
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

export function witnessEvent(tx: Transaction, chat: ConversationRef, event: Prepared): SeenEvent | Promise<SeenEvent> {
  const resumed = (tx.conversation(chat.digest)?.context.eventCount ?? 0) > 0;
  const state = enter(tx, chat);
  if (event.kind === "tool") return witnessTool(tx, chat, state, event);
  if (event.kind === "recall") return witnessRecall(tx, chat, state, event);
  if (event.kind !== "user" || !chat.caller) return addEvent(tx, state, event);
  // A sub-agent's prompt arrives in the user's role, but its caller's model wrote it.
  if (resumed) linkToCaller(tx, state, chat.caller);
  return addEvent(tx, state, { ...event, kind: "model" });
}

export const involvedIn = (chat: ConversationRef, events: readonly Prepared[]): string[] => [
  ...chat.involved,
  ...events.flatMap((event) => event.subagent ?? []),
];

export const appendWitness = (tx: Transaction, chat: ConversationRef): number =>
  tx.append({ actor: chat.actor, scope: chat.scope, type: "witness" });

export function witness(session: Session, request: Request<"conversation.witness">): Promise<Witnessed> {
  const chat = conversationRef(session, request.conversation);
  const prepared = prepareAll(request.events, (event) => prepareEvent(session, chat, event));
  return session.store.commit({
    conversations: involvedIn(chat, prepared),
    async run(tx) {
      await restoreEvidence(tx, chat, prepared);
      const events: Witnessed["events"] = [];
      for (const event of prepared) {
        const known = knownEvent(tx, chat, event);
        const seen = known ?? (await witnessEvent(tx, chat, event));
        events.push({ id: formatId("evt", seen.id), class: seen.class, repeat: known !== undefined });
      }
      return { events, entry: tx.unstated ? appendWitness(tx, chat) : null };
    },
  });
}

export function isKnown(session: Session, request: Request<"conversation.known">): Promise<{ known: boolean }> {
  const chat = conversationRef(session, request.conversation);
  const event = prepareEvent(session, chat, request.event);
  return session.store.commit({
    conversations: [chat.digest],
    run: (tx) => ({ known: knownEvent(tx, chat, event) !== undefined }),
  });
}
