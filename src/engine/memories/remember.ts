import type { Request } from "../../api/calls.js";
import type { Decision } from "../../api/conversation.js";
import { attribute, attributeTo, type Claim, eventsFrom } from "../../core/attribution.js";
import { type Evidence, nearMatches, quoteFrom } from "../../core/text/quote.js";
import { futureTime } from "../../core/time.js";
import { type FullMemory, readMemories } from "../../store/queries/memories.js";
import type { Session } from "../../store/session.js";
import type { MemoryRow } from "../../store/tables.js";
import { conversationRef } from "../conversations/conversation-ref.js";
import { enter } from "../conversations/events.js";
import { mayRead } from "../conversations/witness.js";
import { recordDenial, recordMalformed, recordRepeat, recordWrite } from "./decisions.js";
import { type DecodedProposal, decodeProposal, type Malformed } from "./proposal.js";
import { claimOf, earlierWrite, echoOf, isTrusted, rowFor, type WriteContext, writeContext } from "./writes.js";

/** Passages that would pass the gate, so that the model is never handed text that it should not copy. */
function passagesToCopy({ tx, context }: WriteContext, proposal: DecodedProposal, claim: Claim): string[] {
  const usable = eventsFrom(context, proposal.source).filter(
    (event) => event.evidence && attributeTo(event, claim, tx.rules.policy).ruling.verdict !== "DENY",
  );
  return nearMatches(
    proposal.content,
    usable.map((event) => event.evidence as Evidence),
  );
}

/** A steered model could otherwise make the user's own words vanish, so only a trusted context sets an expiry. */
function expiryOf(writing: WriteContext, { expires, folded }: DecodedProposal): number | undefined | Malformed {
  if (expires === undefined || !isTrusted(writing) || writing.context.revokedBy.length > 0) return undefined;
  try {
    return futureTime(expires, writing.at ?? writing.tx.now);
  } catch {
    return { faults: "expires must be a time to come, written as 2026-08-14 or as a span such as 3d", folded };
  }
}

/** Whether an equal write would add nothing to this memory. One that has expired, or would do so at another time, is written anew. */
const lastsAsLong = (memory: FullMemory, row: MemoryRow): boolean =>
  memory.status !== "expired" && (row.expires === null || row.expires === memory.expires);

export async function propose(writing: WriteContext, proposal: DecodedProposal | Malformed): Promise<Decision> {
  if ("faults" in proposal) return recordMalformed(writing, proposal);
  const { content, folded, key, report } = proposal;
  const expires = expiryOf(writing, proposal);
  if (typeof expires === "object") return recordMalformed(writing, expires);
  const claim = claimOf(writing, proposal.authority);
  const attribution = attribute(writing.context, folded, proposal.source, claim, writing.tx.rules.policy);
  if (!attribution.ruling.stored) {
    const passages = attribution.ruling.rule === "evidence-required" ? passagesToCopy(writing, proposal, claim) : [];
    const denial = recordDenial(writing, attribution, folded);
    if (passages.length === 0) return denial;
    const offered = passages.map((passage) => JSON.stringify(passage)).join(", ");
    return { ...denial, reason: `${denial.reason} Near matches: ${offered}`, nearMatches: passages };
  }

  const evidence = attribution.event?.evidence;
  const words = evidence ? quoteFrom(evidence, folded) : { content: content.trim(), excerpt: content.trim() };
  const text = { content: words.content, excerpt: words.excerpt, folded, key, report, expires };
  const row = rowFor(writing, attribution, text);
  const read = async (id: number | undefined): Promise<FullMemory | undefined> =>
    (await readMemories(writing.tx, id === undefined ? [] : [id])).find((memory) => lastsAsLong(memory, row));
  const [echo, earlier] = [echoOf(writing, attribution, row), earlierWrite(writing, row)];
  if (echo === undefined && earlier === undefined) return recordWrite(writing, attribution, row, text);
  const recalled = await read(echo);
  // Going back to a value that this conversation itself replaced is a new write, not an echo.
  const reverts = recalled?.status === "superseded" && writing.context.keyDigests.has(row.key_digest);
  // An outside store may have handed back the id of a memory that this conversation may not read.
  if (recalled && !reverts && mayRead(writing.chat, recalled)) return recordRepeat(writing, attribution, recalled);
  const existing = await read(earlier);
  // Without a key, a new write of what a fact has replaced would stand beside that fact.
  const repeats = existing && (existing.status !== "superseded" || existing.key_digest === null);
  return repeats ? recordRepeat(writing, attribution, existing) : recordWrite(writing, attribution, row, text);
}

export function remember(session: Session, request: Request<"conversation.remember">): Promise<Decision> {
  const { store } = session;
  const chat = conversationRef(session, request.conversation);
  const proposal = decodeProposal(request.proposal);
  return store.commit({
    conversations: chat.involved,
    run: (tx) => propose(writeContext(store, tx, chat, enter(tx, chat), { at: tx.now }), proposal),
  });
}
