import { randomUUID } from "node:crypto";
import type { Request } from "../../api/calls.js";
import type { Decision } from "../../api/conversation.js";
import { LEARNING_LIMITS } from "../../api/learning.js";
import type { TypedMemory } from "../../api/users.js";
import { attributeTo } from "../../core/attribution.js";
import { CustodyError } from "../../core/errors.js";
import { evaluateWrite } from "../../core/gate.js";
import { formatId } from "../../core/ids.js";
import { encodeMetadata } from "../../core/metadata.js";
import type { Policy } from "../../core/policy.js";
import { fold } from "../../core/text/fold.js";
import { cutPrivate, isAllPrivate } from "../../core/text/private.js";
import { safeText } from "../../core/text/safe-text.js";
import { futureTime } from "../../core/time.js";
import { type Authority, authority, NOTE, USER } from "../../core/vocabulary.js";
import { readEqualFact } from "../../store/queries/facts.js";
import type { FullMemory } from "../../store/queries/memories.js";
import type { Session } from "../../store/session.js";
import type { MemoryRow } from "../../store/tables.js";
import type { Transaction } from "../../store/transaction.js";
import { type ConversationRef, conversationRef } from "../conversations/conversation-ref.js";
import { addEvent, enter } from "../conversations/events.js";
import { queueMessage } from "../conversations/learning-queue.js";
import { appendWitness } from "../conversations/witness.js";
import { factAuthority } from "../learning/hiding-rules.js";
import { restate } from "../learning/restatement.js";
import { recordDenial, recordWrite } from "../memories/decisions.js";
import { hideMemories } from "../memories/hiding.js";
import { keyedRowFor } from "../memories/keyed-row.js";
import { claimOf, type Text, textDigest, writeContext } from "../memories/writes.js";
import { byUser, recordRuling, waitingAmong } from "./confirm.js";
import { requireOwn, userRef, withEquals } from "./ownership.js";

// What a user types is witnessed as the one message of a conversation of its own, and stored as a quote of all of it.
// So it depends on nothing else, and erasing a chat never takes it along.

const newConversation = (session: Session, scope: string, user: string, shared = false): ConversationRef =>
  conversationRef(session, { id: `typed-${randomUUID()}`, scope, user, shared });

function textOf(session: Session, given: TypedMemory): Text {
  const content = safeText(cutPrivate(given.content, true).text).trim();
  const folded = fold(content);
  if (folded === "" || isAllPrivate(content)) {
    throw new CustodyError("invalid-input", "content: has no words to store. Private text is never stored.");
  }
  const expires = given.expires === undefined ? undefined : futureTime(given.expires, session.store.clock());
  const metadata = encodeMetadata(given.metadata);
  return { content, excerpt: content, folded, expires, metadata, standing: given.standing };
}

function userMayClaim(claimedAuthority: Authority, policy: Policy): boolean {
  const { verdict, rule } = evaluateWrite({ claimedAuthority }, USER, policy);
  return verdict === "ALLOW" || rule === "review-required";
}

/** That of a learnt fact. If the policy keeps it for named agents, the user's words are a note. */
function usualAuthority(policy: Policy): Authority {
  return userMayClaim(factAuthority(policy), policy) ? factAuthority(policy) : NOTE;
}

/** A program may look a memory up by its authority and key, so a correction keeps both if the user may claim them. */
function inheritedClaim(old: FullMemory, policy: Policy): { claimed: Authority; key?: string } {
  const key = old.key_is_trusted === 1 ? (old.key ?? undefined) : undefined;
  const claimed = authority(old.authority);
  const keeps = (claimed !== NOTE || key !== undefined) && userMayClaim(claimed, policy);
  return keeps ? { claimed, key } : { claimed: usualAuthority(policy) };
}

interface TypedWrite {
  text: Text;
  claimed: Authority;
  replaces?: readonly FullMemory[];
  learn: boolean | undefined;
}

/** A text that equals a live fact is one more witness of it, unless that fact is among those that it replaces. */
async function writeTyped(
  session: Session,
  tx: Transaction,
  chat: ConversationRef,
  { text, claimed, replaces = [], learn }: TypedWrite,
): Promise<{ decision: Decision; row?: MemoryRow }> {
  const { store } = session;
  const state = enter(tx, chat);
  const event = addEvent(tx, state, { kind: "user", text: text.content });
  appendWitness(tx, chat);
  const writing = writeContext(store, tx, chat, state, { at: tx.now });
  const attribution = attributeTo(event, claimOf(writing, claimed), tx.rules.policy);
  if (!attribution.ruling.stored) return { decision: recordDenial(writing, attribution, text.folded) };
  const person = { scope: chat.scope, owner: chat.shared ? "" : chat.owner };
  const equal = await readEqualFact(tx, person, textDigest(store, text.folded));
  const same = replaces.some(({ id }) => id === equal?.id) ? undefined : equal;
  const { terms, repeats, narrows } = await restate(tx, text, same, { keepsExpiry: false });
  const restated = { ...text, ...terms };
  const row = await keyedRowFor(writing, attribution, restated);
  row.fact = repeats ?? row.id;
  const isComparable = row.owner !== "" && text.content.length <= LEARNING_LIMITS.factLength;
  if (learn && isComparable) queueMessage(tx, state.row, { id: row.id, at: event.at, seen: tx.now }, "compare");
  const decision = recordWrite(writing, attribution, row, restated);
  if (same && narrows !== undefined) await hideMemories(tx, byUser(session, row), [same.id], "replaced", row.id);
  return { decision, row };
}

export function addTyped(session: Session, request: Request<"user.add">): Promise<Decision> {
  const chat = newConversation(session, request.scope, request.user);
  const text = textOf(session, request);
  return session.store.commit({
    conversations: chat.involved,
    async run(tx) {
      const claimed = usualAuthority(tx.rules.policy);
      return (await writeTyped(session, tx, chat, { text, claimed, learn: request.learn })).decision;
    },
  });
}

function requireCurrent({ id, status }: FullMemory): void {
  if (status !== "superseded" && status !== "revoked" && status !== "erased") return;
  const fix = "List the user's memories again and correct a current one, or add the text as a new one.";
  throw new CustodyError("conflict", `${formatId("mem", id)} is ${status}, so it cannot be corrected. ${fix}`);
}

export async function correctMemory(session: Session, request: Request<"user.correct">): Promise<Decision> {
  const user = userRef(session, request);
  const given = textOf(session, request);
  const { scope, owner } = await requireOwn(session.store.reader, user, request.id);
  const chat = newConversation(session, scope, request.user, owner === "");
  return session.store.commit({
    conversations: chat.involved,
    async run(tx) {
      const old = await requireOwn(tx, user, request.id);
      requireCurrent(old);
      const replaces = (await withEquals(tx, user, old)).filter(({ erased }) => erased === 0);
      const { claimed, key } = inheritedClaim(old, tx.rules.policy);
      // Not its expiry, which belongs to the old words: "until June" may be the very thing that was wrong.
      const text = {
        ...given,
        key,
        standing: given.standing ?? (old.standing === 1 || undefined),
        metadata: request.metadata ? given.metadata : (old.metadata ?? undefined),
      };
      const { decision, row } = await writeTyped(session, tx, chat, { text, claimed, replaces, learn: request.learn });
      if (!row) return decision;
      const author = byUser(session, old);
      const ids = replaces.map(({ id }) => id);
      await hideMemories(tx, author, ids, "replaced", row.fact as number);
      await recordRuling(tx, author, await waitingAmong(tx, replaces), "declined");
      return decision;
    },
  });
}
