import { type Basis, union } from "./basis.js";
import type { Ancestor, Context, SeenEvent } from "./context.js";
import { decide, type GateFacts, type Ruling } from "./gate.js";
import type { RevokedBy } from "./lineage.js";
import { groupsFrom } from "./named-sources.js";
import type { Policy } from "./policy.js";
import { classesIn, elementsHolding, type Part, partsWhere } from "./result-parts.js";
import { ERASURE } from "./selector.js";
import type { SourceGroup } from "./source-index.js";
import { type Evidence, mayOccur, occurrenceIn, type Wording } from "./text/quote.js";
import type { Authority } from "./vocabulary.js";

export interface Claim {
  authority: Authority;
  agent: string | null;
  /** The incidents that would reach a new record which depends on this event, or on the whole context. */
  revokedByFor(event: SeenEvent | undefined): RevokedBy;
}

/** Whose words a proposal is, and what the gate makes of that. */
export interface Attribution {
  /** The one event that the record depends on, or the part of it that is quoted. Without one, it depends on the whole context. */
  event: SeenEvent | undefined;
  /** For own words that name a source: one event of that source for each class that it had. */
  named: SeenEvent[];
  facts: GateFacts;
  ruling: Ruling;
}

const taintOf = (revokedBy: RevokedBy): GateFacts["taint"] =>
  revokedBy.length === 0 ? "none" : revokedBy.includes(ERASURE) ? "erased" : "revoked";

const speakersOf = (events: readonly SeenEvent[]): Basis => events.map(classesIn).reduce(union, "");

const oldestFirst = (a: SeenEvent, b: SeenEvent): number => a.id - b.id;

/** Near matches are only a hint, so they come from this many of each source's newest events. */
const HINTED_EVENTS = 2000;

/** The events in which to look for a passage that a refused proposal may have meant, oldest first. */
export const eventsFrom = (context: Context, source: string | undefined): SeenEvent[] =>
  groupsFrom(context, source)
    .flatMap(({ events }) => events.slice(-HINTED_EVENTS))
    .sort(oldestFirst);

/** The newest event of each class, in the order in which the classes came. */
function onePerClass(groups: readonly SourceGroup[]): SeenEvent[] {
  const ends = groups.flatMap(({ first, last }) => [first, last]).sort(oldestFirst);
  return [...new Map(ends.map((event) => [classesIn(event), event])).values()];
}

/** A record that is the text of one event: a quote of it, or the model's own words if the model wrote it. */
export function attributeTo(event: SeenEvent, claim: Claim, policy: Policy): Attribution {
  const facts: GateFacts = {
    agent: claim.agent,
    basis: event.basis,
    claimedAuthority: claim.authority,
    quote: event.quotable,
    sourceWitnessed: true,
    speakers: classesIn(event),
    taint: taintOf(claim.revokedByFor(event)),
  };
  return { event, named: [], facts, ruling: decide(facts, policy) };
}

/** The same quote, when it has to be stored without the paragraph that it needs. */
export function withholdContext(quote: Attribution, policy: Policy): Attribution {
  const facts: GateFacts = { ...quote.facts, withheld: true };
  return { ...quote, facts, ruling: decide(facts, policy) };
}

/** A learner's fact. It depends on what the learner was shown, and on nothing else in the conversation. */
export function attributeLearnt(
  message: SeenEvent,
  shown: readonly Ancestor[],
  claim: Claim,
  policy: Policy,
): Attribution {
  const facts: GateFacts = {
    agent: claim.agent,
    basis: shown.reduce((basis, each) => union(basis, each.basis), ""),
    claimedAuthority: claim.authority,
    learnt: true,
    quote: false,
    sourceWitnessed: true,
    speakers: message.class ?? "",
    taint: taintOf(claim.revokedByFor(message)),
  };
  return { event: message, named: [], facts, ruling: decide(facts, policy) };
}

/** Lower is better: allowed, then allowed but for an incident, then provisional, then held, then the rest. */
function rank({ ruling }: Attribution): number {
  if (ruling.evaluation.verdict === "ALLOW") return ruling.verdict === "ALLOW" ? 0 : 1;
  if (ruling.verdict === "DENY") return 4;
  return ruling.hold === "provisional" ? 2 : 3;
}

/** The best quote that one event gives, of the parts that hold the words. */
function bestQuote(event: SeenEvent, parts: Part[], wording: Wording, claim: Claim, policy: Policy): Attribution {
  let best: Attribution | undefined;
  for (const part of parts) {
    for (const element of elementsHolding(event, part, wording)) {
      const quote = attributeTo(element, claim, policy);
      if (!best || rank(quote) < rank(best)) best = quote;
      // The elements of one part differ only in the incidents that reach them.
      if (quote.facts.taint === "none") break;
    }
  }
  return best as Attribution;
}

/** The newest of the best quotes that a group gives. `quotes` says whether a text holds the words. */
function bestInGroup(
  group: SourceGroup,
  quotes: (evidence: Evidence) => boolean,
  wording: Wording,
  claim: Claim,
  policy: Policy,
): Attribution | undefined {
  let best: Attribution | undefined;
  const isNoBetter = (part: Part): boolean =>
    best !== undefined && rank(attributeTo(part, claim, policy)) >= rank(best);
  for (const event of group.candidates(policy.trusted, (filter) => mayOccur(filter, wording))) {
    const parts = partsWhere(event, policy.trusted, quotes);
    if (parts.length === 0) continue;
    // Finding the element reads the result again, and only an incident can make an element better than its part.
    if (event.layout?.item !== undefined && event.revokedBy.length === 0 && parts.every(isNoBetter)) continue;
    const quote = bestQuote(event, parts, wording, claim, policy);
    if (!best || rank(quote) < rank(best)) best = quote;
    if (rank(quote) === 0 || (!event.layout && quote.facts.taint === "none")) break;
  }
  return best;
}

/** Of equally good quotes, the user's comes first, and then the newest. */
function bestFirst(a: Attribution, b: Attribution): number {
  const [one, other] = [a.event, b.event] as [SeenEvent, SeenEvent];
  return rank(a) - rank(b) || Number(other.kind === "user") - Number(one.kind === "user") || other.id - one.id;
}

export function attribute(
  context: Context,
  wording: Wording,
  source: string | undefined,
  claim: Claim,
  policy: Policy,
): Attribution {
  const groups = groupsFrom(context, source);
  let echo: true | undefined;
  function quotes(evidence: Evidence): boolean {
    const occurrence = occurrenceIn(evidence, wording);
    if (occurrence === "echo") echo = true;
    return occurrence === "quote";
  }
  const [best] = groups.flatMap((group) => bestInGroup(group, quotes, wording, claim, policy) ?? []).sort(bestFirst);
  if (best) return best;

  const named = source === undefined ? [] : onePerClass(groups);
  const facts: GateFacts = {
    agent: claim.agent,
    basis: context.basis,
    claimedAuthority: claim.authority,
    echo,
    quote: false,
    sourceWitnessed: source === undefined || groups.length > 0,
    speakers: source === undefined ? context.basis : speakersOf(named),
    taint: taintOf(claim.revokedByFor(undefined)),
  };
  return { event: undefined, named, facts, ruling: decide(facts, policy) };
}
