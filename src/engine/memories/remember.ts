import type { Request } from "../../api/calls.js";
import type { Decision } from "../../api/conversation.js";
import {
  type Attribution,
  attribute,
  attributeTo,
  type Claim,
  eventsFrom,
  withholdContext,
} from "../../core/attribution.js";
import { partsWhere } from "../../core/result-parts.js";
import { isAllPrivate } from "../../core/text/private.js";
import { nearMatches, type Quote, quoteFrom } from "../../core/text/quote.js";
import { futureTime } from "../../core/time.js";
import { wideningFor } from "../../core/widening.js";
import type { Session } from "../../store/session.js";
import { conversationRef } from "../conversations/conversation-ref.js";
import { enterForCall } from "../conversations/events.js";
import { repeatHider } from "../conversations/private-words.js";
import { recordDenial, recordMalformed, recordRepeat, recordWrite } from "./decisions.js";
import { keyedRowFor } from "./keyed-row.js";
import { authorityIn, type DecodedProposal, decodeProposal, type Malformed } from "./proposal.js";
import { repeatedBy } from "./repeats.js";
import { type Attached, attachedBy, claimOf, isTrusted, type WriteContext, writeContext } from "./writes.js";

/** Passages that would pass the gate, so that the model is never handed text that it should not copy. */
function passagesToCopy({ tx, context }: WriteContext, proposal: DecodedProposal, claim: Claim): string[] {
  const { policy } = tx.rules;
  const usable = eventsFrom(context, proposal.source)
    .flatMap((event) => partsWhere(event, policy.trusted, () => true))
    .filter((part) => attributeTo(part, claim, policy).ruling.verdict !== "DENY");
  return nearMatches(
    proposal.content,
    usable.map(({ evidence }) => evidence),
  );
}

/** A steered model could otherwise make the user's own words vanish, so only a trusted context sets an expiry. */
function expiryOf(writing: WriteContext, { expires, folded }: DecodedProposal): number | undefined | Malformed {
  if (expires === undefined || !isTrusted(writing) || writing.context.revokedBy.length > 0) return undefined;
  try {
    return futureTime(expires, writing.at ?? writing.tx.now);
  } catch {
    return { faults: "expires must be in the future, written as 2026-08-14 or as a span such as 3d", folded };
  }
}

/** The text to store, and whether it is a quote that lacks the paragraph that it needs. */
function wordsFor(
  writing: WriteContext,
  { event, facts }: Attribution,
  proposal: DecodedProposal,
): Quote & { withheld: boolean } {
  const { tx, chat } = writing;
  if (!event?.evidence) return { content: proposal.content.trim(), excerpt: proposal.content.trim(), withheld: false };
  const { withheld, ...widening } = wideningFor(
    {
      tool: event.tool,
      url: event.url,
      scope: chat.scope,
      authority: facts.claimedAuthority,
      trustedContext: isTrusted(writing),
      shared: chat.shared === true,
    },
    tx.rules.sources,
  );
  const quote = quoteFrom(event.evidence, proposal, widening);
  const needed = withheld ? quoteFrom(event.evidence, proposal, { ...widening, extent: "paragraph" }) : quote;
  return { ...quote, withheld: needed.content !== quote.content };
}

function holdsPrivate({ tx, chat }: WriteContext, { content, key = "", report = "" }: DecodedProposal): boolean {
  const hide = repeatHider(tx, chat);
  return isAllPrivate(content) || (hide !== undefined && [content, key, report].some((text) => hide(text) !== text));
}

export async function propose(
  writing: WriteContext,
  proposal: DecodedProposal | Malformed,
  attached: Attached = {},
): Promise<Decision> {
  if ("faults" in proposal) return recordMalformed(writing, proposal);
  if (holdsPrivate(writing, proposal))
    return recordMalformed(writing, { faults: "it repeats text that the user marked private, which is never saved" });
  const { folded, key, report } = proposal;
  const { policy } = writing.tx.rules;
  const expires = expiryOf(writing, proposal);
  if (typeof expires === "object") return recordMalformed(writing, expires);
  const claim = claimOf(writing, authorityIn(policy, proposal.authority));
  const attribution = attribute(writing.context, proposal, proposal.source, claim, policy);
  if (!attribution.ruling.stored) {
    const passages = attribution.ruling.rule === "evidence-required" ? passagesToCopy(writing, proposal, claim) : [];
    const denial = recordDenial(writing, attribution, folded);
    if (passages.length === 0) return denial;
    const offered = passages.map((passage) => JSON.stringify(passage)).join(", ");
    return { ...denial, reason: `${denial.reason} Near matches: ${offered}`, nearMatches: passages };
  }

  const { content, excerpt, withheld } = wordsFor(writing, attribution, proposal);
  const judged = withheld ? withholdContext(attribution, policy) : attribution;
  const text = { content, excerpt, folded, key, report, expires, ...attached };
  const row = await keyedRowFor(writing, judged, text);
  const existing = await repeatedBy(writing, judged, row, text);
  return existing ? recordRepeat(writing, judged, existing) : recordWrite(writing, judged, row, text);
}

export function remember(session: Session, request: Request<"conversation.remember">): Promise<Decision> {
  const { store } = session;
  const chat = conversationRef(session, request.conversation);
  const proposal = decodeProposal(request.proposal);
  const attached = attachedBy(request);
  return store.commit({
    conversations: chat.involved,
    run: (tx) => propose(writeContext(store, tx, chat, enterForCall(tx, chat), { at: tx.now }), proposal, attached),
  });
}
