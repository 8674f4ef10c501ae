import type { Request } from "../../api/calls.js";
import type { Decision, Imported } from "../../api/conversation.js";
import { type Attribution, attributeTo } from "../../core/attribution.js";
import type { SeenEvent } from "../../core/context.js";
import { LIMITS } from "../../core/limits.js";
import { fold } from "../../core/text/fold.js";
import { isAllPrivate } from "../../core/text/private.js";
import { safeText } from "../../core/text/safe-text.js";
import { parseTime } from "../../core/time.js";
import { NOTE } from "../../core/vocabulary.js";
import type { ConversationState } from "../../store/queries/conversations.js";
import { readOpenings } from "../../store/queries/openings.js";
import { readQuotesWithDigest } from "../../store/queries/quotes.js";
import type { Session } from "../../store/session.js";
import { type MemoryRow, opening } from "../../store/tables.js";
import type { Transaction } from "../../store/transaction.js";
import { type ConversationRef, conversationRef } from "../conversations/conversation-ref.js";
import { enter } from "../conversations/events.js";
import { queueEarlierMessages } from "../conversations/learning-queue.js";
import { requireParentsUser } from "../conversations/parent.js";
import { contentKey, type Prepared, prepareAll, prepareEvent } from "../conversations/prepare.js";
import { hideIn, repeatHider } from "../conversations/private-words.js";
import { restoreEvidence } from "../conversations/restore.js";
import { appendWitness, involvedIn, knownEvent, ruleFor, showAgain, witnessEvent } from "../conversations/witness.js";
import { recordDenial, recordMalformed, recordWrite } from "./decisions.js";
import { keyedRowFor } from "./keyed-row.js";
import { decodeProposal } from "./proposal.js";
import { propose } from "./remember.js";
import { differsFrom } from "./repeats.js";
import {
  type Attached,
  attachedBy,
  claimOf,
  earlierWrite,
  echoOf,
  type Text,
  type WriteContext,
  writeContext,
} from "./writes.js";

type Step = Prepared | { kind: "remember"; proposal: ReturnType<typeof decodeProposal> };

const isEvent = (step: Step): step is Prepared => step.kind !== "remember";

/** The kinds of event to keep, and what their notes are given. */
interface Keeping {
  kinds: readonly string[];
  given: Attached & Pick<Text, "expires" | "key">;
}

function keepingOf({ store }: Session, { keep = [], keepWith = {} }: Request<"conversation.import">): Keeping {
  const expires =
    keepWith.expires === undefined ? undefined : parseTime(keepWith.expires, "expires", store.clock(), "ahead");
  return { kinds: keep, given: { ...attachedBy(keepWith), expires, key: keepWith.key && safeText(keepWith.key) } };
}

/** Another store may hold one text twice, with different metadata or expiries. */
async function isKept(writing: WriteContext, attribution: Attribution, row: MemoryRow, text: Text): Promise<boolean> {
  if ((echoOf(writing, attribution, row) ?? earlierWrite(writing, row)) === undefined) return false;
  if (text.expires === undefined && text.metadata === undefined) return true;
  const stored = await readQuotesWithDigest(writing.tx, row.event as number, row.digest as string);
  return stored.length === 0 || stored.some((memory) => !differsFrom(memory, text));
}

/**
 * Proposes an event's whole text as a note: a quote if it can be quoted, and otherwise the model's own words.
 * For an event seen before, it records only a write that is new.
 */
async function keepWhole(
  writing: WriteContext,
  event: SeenEvent,
  { text, args, marks }: Prepared,
  { isNew, given }: { isNew: boolean; given: Keeping["given"] },
): Promise<Decision | undefined> {
  const content = text.trim();
  // A failure, a refusal or an answer of our own tools says nothing worth keeping.
  if (marks.includes("error") || marks.includes("relay")) return undefined;
  if (content.length > LIMITS.contentLength)
    return isNew
      ? recordMalformed(writing, { faults: `the text is over ${LIMITS.contentLength} characters` })
      : undefined;
  const folded = fold(content);
  const echoesArguments =
    event.kind === "tool" && event.quotable && args && /[\p{L}\p{N}]/u.test(folded) && fold(args).includes(folded);
  if (folded === "" || echoesArguments || isAllPrivate(content)) return undefined;
  const attribution = attributeTo(event, claimOf(writing, NOTE), writing.tx.rules.policy);
  if (!attribution.ruling.stored) return isNew ? recordDenial(writing, attribution, folded) : undefined;
  const words = { content, excerpt: content, folded, ...given };
  const row = await keyedRowFor(writing, attribution, words);
  return (await isKept(writing, attribution, row, words)) ? undefined : recordWrite(writing, attribution, row, words);
}

/** A digest of each run of opening events. They are the same wherever, and however often, a transcript is saved. */
function openingsOf({ store }: Session, chat: ConversationRef, events: readonly Prepared[]): string[] {
  let digest = store.digest(`opening\n${chat.scope}\n${chat.user ?? ""}`);
  return events.map((event) => {
    digest = store.digest(`${digest}\n${contentKey(event)}`);
    return digest;
  });
}

/** The known conversation that a transcript lies within or extends, or else a new one. */
async function recognize(
  tx: Transaction,
  openings: string[],
  named: (id: string) => ConversationRef,
): Promise<ConversationRef> {
  const known = await readOpenings(tx, openings);
  const shared = openings.findLastIndex((digest) => known.has(digest)) + 1;
  let chat = named(known.get(openings[shared - 1] ?? "") ?? `transcript-${openings.at(-1)}`);
  await tx.load(chat.involved);
  const branches =
    shared > 0 && shared < openings.length && tx.conversation(chat.digest)?.context.identified.size !== shared;
  if (branches) chat = named(`transcript-${openings.at(-1)}`);
  await tx.load(chat.involved);
  for (const digest of openings.slice(shared)) tx.insert(opening, { digest, name: chat.id });
  return chat;
}

async function replay(
  session: Session,
  tx: Transaction,
  chat: ConversationRef,
  steps: Step[],
  { kinds, given }: Keeping,
): Promise<Imported> {
  const counts = { events: 0, allowed: 0, quarantined: 0, denied: 0 };
  const unknownTools = new Set<string>();
  const tally = (decision: Decision | undefined): void => {
    if (!decision || ("repeat" in decision && decision.repeat)) return;
    counts[({ ALLOW: "allowed", QUARANTINE: "quarantined", DENY: "denied" } as const)[decision.verdict]]++;
  };
  // Importing the same files every night must not keep their text for ever.
  const events = steps.filter(isEvent);
  if (chat.learn || events.some((event) => !knownEvent(tx, chat, event))) await restoreEvidence(tx, chat, events);
  let last: Prepared | undefined;
  let isNew = tx.conversation(chat.digest) === undefined;
  const writing = (): WriteContext => {
    if (tx.unstated) appendWitness(tx, chat);
    const state = isNew ? enter(tx, chat) : (tx.conversation(chat.digest) as ConversationState);
    return Object.assign(writeContext(session.store, tx, chat, state, last ?? {}), { imported: true } as const);
  };
  for (const step of steps) {
    if (!isEvent(step)) {
      if (isNew) tally(await propose(writing(), step.proposal));
      continue;
    }
    const known = knownEvent(tx, chat, step);
    if (known) showAgain(tx, chat, [known]);
    const event = known ?? (await witnessEvent(tx, chat, step));
    [last, isNew] = [step, !known];
    if (isNew) counts.events++;
    const uncovered =
      step.tool && !step.subagent && step.marks.every((mark) => mark === "error") && !ruleFor(tx, chat, step);
    if (uncovered) unknownTools.add(step.tool as string);
    if (kinds.includes(event.kind))
      tally(await keepWhole(writing(), event, hideIn(step, repeatHider(tx, chat)), { isNew, given }));
  }
  if (tx.unstated) appendWitness(tx, chat);
  const row = tx.conversation(chat.digest)?.row;
  if (row && chat.learn) await queueEarlierMessages(tx, row);
  tx.retire(chat.digest);
  return { conversation: chat.id, ...counts, unknownTools: [...unknownTools].sort() };
}

export function importConversation(session: Session, request: Request<"conversation.import">): Promise<Imported> {
  const { id, parent } = request.conversation;
  const named = (name: string): ConversationRef => conversationRef(session, { ...request.conversation, id: name });
  const given = named(id ?? "transcript");
  let position = 0;
  const steps = prepareAll(request.steps, (step): Step => {
    if (step.kind === "remember") return { kind: "remember", proposal: decodeProposal(step.proposal) };
    position++;
    // Nobody saw which context produced a transcript's replies.
    if (step.kind === "model") step.unverified = true;
    return prepareEvent(
      session,
      given,
      Object.assign(step, { id: (id && step.id) ?? `#${position}`, at: step.at ?? null }),
    );
  });
  const events = steps.filter(isEvent);
  const keeping = keepingOf(session, request);
  const openings = id === undefined ? openingsOf(session, given, events) : undefined;
  return session.store.commit({
    conversations: involvedIn(given, events),
    dryRun: request.dryRun,
    async run(tx) {
      if (parent) await requireParentsUser(session.store, tx, given, parent);
      return replay(session, tx, openings ? await recognize(tx, openings, named) : given, steps, keeping);
    },
  });
}
