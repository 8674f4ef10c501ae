import type { RememberOptions } from "../../api/metadata.js";
import type { Attribution, Claim } from "../../core/attribution.js";
import type { Citation } from "../../core/citations.js";
import { type Ancestor, type SeenEvent, sourceName } from "../../core/context.js";
import { listedAs, untrustedIn } from "../../core/gate.js";
import { canonicalKey } from "../../core/keys.js";
import { encodeMetadata } from "../../core/metadata.js";
import { partitionCode, termsOf } from "../../core/ranking.js";
import { classesIn } from "../../core/result-parts.js";
import { ERASURE } from "../../core/selector.js";
import { fold } from "../../core/text/fold.js";
import { type Authority, type Origin, sourceClass } from "../../core/vocabulary.js";
import type { ConversationState } from "../../store/queries/conversations.js";
import { backlogWeight } from "../../store/queries/search.js";
import { memoryContent } from "../../store/statements.js";
import type { Store } from "../../store/store.js";
import { FORMAT_VERSION, type MemoryRow, memory, memoryText } from "../../store/tables.js";
import type { Transaction } from "../../store/transaction.js";
import { type ConversationRef, isClosed } from "../conversations/conversation-ref.js";
import { digestItems } from "../conversations/layout.js";
import { addNode, type NodeDraft, placeNode } from "../conversations/nodes.js";
import { asParentOf } from "../conversations/shorten.js";

/** One conversation, under the lock. */
export interface WriteContext extends ConversationState {
  store: Store;
  tx: Transaction;
  chat: ConversationRef;
  agent: string | null;
  /** Set for the writes of a past conversation. */
  imported?: true;
  /** When own words were written. */
  at: number | null;
  /** For a learner's fact: the messages that it was shown, and whether they were all the user's. */
  learnt?: { shown: readonly Ancestor[]; isolated: boolean };
}

export function writeContext(
  store: Store,
  tx: Transaction,
  chat: ConversationRef,
  { row, context }: ConversationState,
  after: { agent?: string | null; at?: number | null },
): WriteContext {
  return { row, context, store, tx, chat, agent: after.agent ?? chat.agent ?? null, at: after.at ?? null };
}

export interface Text {
  content: string;
  excerpt: string;
  /** `fold(excerpt)`. */
  folded: string;
  key?: string;
  report?: string;
  expires?: number;
  standing?: boolean;
  /** From `encodeMetadata`. */
  metadata?: string;
  evidence?: readonly Citation[];
}

/** What the host adds to a proposal. */
export type Attached = Pick<Text, "metadata" | "standing">;

export const attachedBy = ({ metadata, standing }: RememberOptions): Attached => ({
  metadata: encodeMetadata(metadata),
  standing,
});

export const textDigest = (store: Store, folded: string): string => store.digest(`text\n${folded}`);

/** A quote of some fields or one element. An incident on another item reaches its result, and passes it by. */
function draftOfPart({ tx, agent }: WriteContext, part: SeenEvent): NodeDraft {
  const items = digestItems(tx, part.item === undefined ? undefined : [part.item]);
  const parents = [asParentOf(tx, part, items)];
  const classes = classesIn(part);
  return {
    kind: "memory",
    at: part.at,
    agent,
    contextual: false,
    parents,
    items,
    class: classes ? sourceClass(classes) : null,
  };
}

function draftOf(writing: WriteContext, event: SeenEvent | undefined): NodeDraft {
  const { agent, at, learnt } = writing;
  if (!event) return { kind: "memory", at, agent, contextual: true, parents: [] };
  if (event.layout) return draftOfPart(writing, event);
  const parents = learnt ? [event, ...learnt.shown.filter(({ id }) => id !== event.id)] : [event];
  return { kind: "memory", at: event.at, agent, contextual: false, parents, marks: learnt?.isolated ? "isolated" : "" };
}

export const claimOf = (writing: WriteContext, authority: Authority): Claim => ({
  authority,
  agent: writing.agent,
  revokedByFor: (event) =>
    event?.lost === "erased" || isClosed(writing.row)
      ? [ERASURE]
      : placeNode(writing.tx, writing, draftOf(writing, event)).revokedBy,
});

/** The source that a decision is filed under: the one quoted or named, or the one that made the basis untrusted. */
export function sourceOf({ tx, context }: WriteContext, { event, named, facts }: Attribution): string {
  const spoke = facts.quote ? event : named[0];
  const [untrusted] = untrustedIn(facts.basis, tx.rules.policy);
  return spoke ? sourceName(spoke) : ((untrusted && context.introducers.get(untrusted)) ?? "model");
}

function originOf({ context }: WriteContext, { event, facts }: Attribution): Origin {
  if (facts.quote) return event?.kind === "user" ? "USER" : "TOOL";
  return (event ? context.derivedSince < event.id || event.kind === "tool" : context.derivedSince < Infinity)
    ? "DERIVED"
    : "MODEL";
}

export const isTrusted = ({ tx, context }: WriteContext): boolean =>
  untrustedIn(context.basis, tx.rules.policy).length === 0;

const privateOwner = ({ chat }: WriteContext): string => (chat.shared ? "" : chat.owner);

export function keyDigest(writing: WriteContext, { facts }: Attribution, key: string): string {
  const { store, chat } = writing;
  const owner = privateOwner(writing);
  // The user is part of a key even when it is shared, so that one person's fact never overwrites another's.
  return (
    partitionCode(chat.scope, owner) +
    store.digest(`key\n${chat.scope}\n${chat.owner}\n${owner}\n${facts.claimedAuthority}\n${key}`)
  );
}

/** The row that a write would have. It writes nothing. */
export function rowFor(writing: WriteContext, attribution: Attribution, text: Text): MemoryRow {
  const { store, tx, chat, context } = writing;
  const { event, facts, ruling } = attribution;
  const excerpt_digest = textDigest(store, text.folded);
  const digest = text.content === text.excerpt ? excerpt_digest : textDigest(store, fold(text.content));
  return {
    id: tx.head.nodes + 1,
    conv: writing.row.id,
    seq: context.memoryCount,
    scope: chat.scope,
    owner: privateOwner(writing),
    authority: listedAs(facts.claimedAuthority, tx.rules.policy),
    origin: originOf(writing, attribution),
    source: sourceOf(writing, attribution),
    event: event?.id ?? null,
    quote_or_turn: event ? (facts.quote ? event.id : event.turn) : context.turn,
    key_digest: text.key ? keyDigest(writing, attribution, canonicalKey(text.key)) : null,
    at: (event ? event.at : writing.at) ?? tx.now,
    // A context that a reset has cleaned can still quote a dropped page, and that must hide nothing.
    trusted_context: isTrusted(writing) && ruling.hold !== "provisional" ? 1 : 0,
    hold: ruling.hold,
    rule: ruling.evaluation.rule ?? null,
    erased: 0,
    format: FORMAT_VERSION,
    digest,
    excerpt_digest: digest === excerpt_digest ? null : excerpt_digest,
    expires: text.expires ?? null,
    standing: text.standing ? 1 : null,
    fact: null,
  };
}

/** The memory that this conversation recalled, if these own words only say it again. */
export const echoOf = ({ context }: WriteContext, { facts }: Attribution, row: MemoryRow): number | undefined =>
  facts.quote ? undefined : context.recalledTexts.get(row.digest as string);

export const earlierWrite = ({ context }: WriteContext, row: MemoryRow): number | undefined =>
  context.earlierWrite(row);

export function addMemory(writing: WriteContext, attribution: Attribution, row: MemoryRow, text: Text): void {
  const { tx, context } = writing;
  const stored = {
    id: row.id,
    content: text.content,
    excerpt: text.excerpt === text.content ? null : text.excerpt,
    key: text.key ?? null,
    report: text.report ?? null,
    terms: termsOf(text.content, text.key),
    committed_terms: null,
    evidence: text.evidence ? JSON.stringify(text.evidence) : null,
    metadata: text.metadata ?? null,
  };
  addNode(tx, writing, placeNode(tx, writing, draftOf(writing, attribution.event)), memoryContent(row, stored), row);
  tx.insert(memory, row);
  tx.insert(memoryText, stored);
  tx.head.backlog += backlogWeight(stored.terms);
  context.addMemory(row.id, row);
}
