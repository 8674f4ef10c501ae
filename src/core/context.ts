import { type Basis, classesOf, union } from "./basis.js";
import type { Items } from "./items.js";
import { isStatefulResult, marksOf, mergeRevokedBy, NOT_REVOKED, type RevokedBy } from "./lineage.js";
import { MessageParts } from "./message-parts.js";
import { classesIn, type Inherited, type Layout } from "./result-parts.js";
import { SourceIndex } from "./source-index.js";
import { parseFingerprints } from "./text/private.js";
import type { Evidence } from "./text/quote.js";
import type { EventKind, SourceClass } from "./vocabulary.js";
import { isQuote, type Origin, UNKNOWN } from "./vocabulary.js";

/** What a record passes on to whatever depends on it. */
export interface Ancestor {
  id: number;
  basis: Basis;
  revokedBy: RevokedBy;
}

export interface SeenEvent extends Ancestor {
  kind: EventKind;
  at: number | null;
  class: SourceClass | null;
  layout?: Layout | undefined;
  /** For a result with a layout that depends on its context. The context sets it. */
  inherited?: Inherited;
  /** For a `Part` that is one element of a result: its item. */
  item?: string | undefined;
  tool: string | null;
  url: string | null;
  final_url: string | null;
  /** The user event that began the turn in which it was witnessed. */
  turn: number;
  quotable: boolean;
  /** Absent once the text has been dropped. */
  evidence: Evidence | undefined;
  /** Why the store has no text of it. Text that only `aged` comes back when the host sends the event again. */
  lost?: "aged" | "erased";
  /** For a recall: the memories that it returned. */
  recalled?: readonly RecalledMemory[];
  answers: number | null;
  prefix: string | null;
}

/** What a context needs of an event's row only while it takes the event in. */
export interface EventLinks {
  event_digest: string | null;
  contextual: number;
  parents: number[];
  marks: string;
  /** Read only for a shortened result. */
  items: Items;
}

/** A result as the model was shown it while an incident stood against some of its items. */
export interface Shortening {
  event: SeenEvent;
  whole: SeenEvent;
  /** Those of the elements that were left. */
  items: Items;
}

export interface RecalledMemory {
  id: number;
  digest: string | null;
  excerpt_digest: string | null;
}

/** The fields in which two writes of one conversation must agree for the second to be a repeat. */
export interface WriteIdentity {
  /** The one event that it depends on, if it does not depend on the context. */
  event: number | null;
  quote_or_turn: number;
  origin: Origin;
  owner: string;
  authority: string;
  key_digest: string | null;
  digest: string | null;
}

export const repeatKey = (write: WriteIdentity): string =>
  `${write.quote_or_turn}${isQuote(write.origin) ? "q" : "w"}${write.digest}${write.owner}${write.key_digest}${write.authority}`;

/** What an event is called in a report: its tool, or else its kind. */
export const sourceName = (event: { tool: string | null; kind: string }): string =>
  event.tool ?? (event.kind === "gap" ? "unwitnessed" : event.kind);

const EMPTY_WEIGHT = 4000;
const RECORD_WEIGHT = 400;

/** A result stored by format 1 has no mark, but depends on its context for no other reason. */
function isStateful(event: SeenEvent, links: EventLinks): boolean {
  if (links.marks.includes("stateful")) return true;
  if (event.kind !== "tool" || links.contextual === 0 || event.class === UNKNOWN) return false;
  return !links.marks.includes("error") && isStatefulResult(event.tool, marksOf(links), true);
}

/**
 * Everything that one conversation has witnessed, folded into what the gate needs to know. The basis, the incidents
 * and the recalled memories are those of the model's context: the events since the latest reset, and those it kept.
 */
export class Context {
  basis: Basis = "";
  revokedBy: RevokedBy = NOT_REVOKED;
  /** The first tool result or recalled memory to enter. */
  derivedSince = Infinity;
  turn = 0;
  eventCount = 0;
  memoryCount = 0;
  lastNode = 0;
  /** The latest reset, or 0. */
  resetId = 0;
  /** Stands for every event before the latest reset. */
  history: SeenEvent | undefined;
  /** What the latest reset kept. */
  kept: ReadonlySet<number> = new Set();
  /** Whether a user's message, a prompt or a result has come since the latest reset, for the model to reply to. */
  prompted = false;
  /** Whether the model has spoken since the latest reset. */
  replied = false;
  /** Stands for what the host cannot see. */
  gap: SeenEvent | undefined;
  /** In a sub-agent: stands for its caller's context at the latest call. */
  callerLink: SeenEvent | undefined;
  /** The fewest events that between them depend on every call of a stateful tool. */
  statefulCalls: SeenEvent[] = [];
  /** Oldest first, dropped ones too. */
  readonly events = new Map<number, SeenEvent>();
  /** The user and tool events. A quote depends on its event alone, so dropped ones stay. */
  readonly index = new SourceIndex();
  readonly sources: readonly SeenEvent[] = this.index.events;
  /** The events that the host gave an id, by a digest of that id and their content. */
  readonly identified = new Map<string, SeenEvent>();
  /** The source that brought each class in. */
  readonly introducers = new Map<SourceClass, string>();
  private readonly quotes = new Map<string, number>();
  /** The same words from another context have another lineage, so a reset empties this. */
  private readonly ownWords = new Map<string, number>();
  /** The fingerprints of what the user marked private. */
  readonly privateWords = new Set<number>();
  readonly recalledIds = new Set<number>();
  readonly recalledTexts = new Map<string, number>();
  readonly parts = new MessageParts();
  /** The results of calls that failed. */
  readonly failures = new Set<number>();

  /** By the id of their own event. */
  readonly shortenings = new Map<number, Shortening>();

  private readonly replies: number[] = [];
  /** The events, the memories written and the memories recalled. */
  private records = 0;
  /** Names a class that comes back after a reset through something that only depends on its source. */
  private readonly firstIntroducers = new Map<SourceClass, string>();
  private readonly reshown = new Set<number>();
  private unanswered: { reply: SeenEvent; calls: number } | undefined;

  /** Roughly the bytes held, for the cache's budget. */
  get weight(): number {
    return EMPTY_WEIGHT + RECORD_WEIGHT * this.records + this.index.weight;
  }

  /** Whether the model's context holds this event of the conversation. */
  holds(id: number): boolean {
    return id >= this.resetId || this.kept.has(id) || this.reshown.has(id);
  }

  /** Whether the event can stand behind an argument or a citation. */
  vouches(event: SeenEvent): boolean {
    return event.revokedBy.length === 0 && this.holds(event.id);
  }

  replyBefore(id: number): number | undefined {
    return this.replies.findLast((reply) => reply < id);
  }

  /** The newest reply, while some of its calls have no result. */
  get caller(): SeenEvent | undefined {
    return this.unanswered?.calls ? this.unanswered.reply : undefined;
  }

  /** What no reset drops, since the host cannot take it out of the model's sight. */
  get fixed(): SeenEvent[] {
    return [this.gap, this.callerLink].filter((event) => event !== undefined);
  }

  addEvent(event: SeenEvent, links: EventLinks): void {
    if (event.kind === "reset") this.reset(event.id, links.parents);
    if (event.kind === "reshown") this.reshow(links.parents);
    if (event.layout && links.contextual === 1) event.inherited = this.passedOn(links.parents);
    this.hold(event);
    if (event.kind === "history") this.history = event;
    if (event.kind === "gap") this.gap ??= event;
    if (event.kind === "handoff" && links.parents.some((id) => !this.events.has(id))) this.callerLink = event;
    if (event.kind === "shortened") this.addShortening(event, links);
    if (links.marks.includes("error")) this.failures.add(event.id);
    this.followCalls(event, links);
    if (event.kind === "tool" || event.kind === "recall") this.derivedSince = Math.min(this.derivedSince, event.id);
    if (event.kind === "user") this.startTurn(event);
    this.parts.add(event, links.marks);
    if (event.kind === "user" || event.kind === "tool") this.index.add(event);
    if (links.event_digest !== null) this.identified.set(links.event_digest, event);
    this.events.set(event.id, event);
    this.records += 1 + (event.recalled?.length ?? 0);
    this.eventCount++;
  }

  /** The events, each with the other parts of its message: a host knows only one id for them all. */
  withParts(events: readonly SeenEvent[]): SeenEvent[] {
    return events.flatMap((event) => [...this.parts.of(event), event]);
  }

  private addShortening(event: SeenEvent, { parents, items }: EventLinks): void {
    const whole = this.events.get(parents[0] as number) as SeenEvent;
    this.shortenings.set(event.id, { event, whole, items });
    this.prompted = true;
    // It depends on the same calls, and a later result must not take the incident on an item from the whole.
    const isReplaced = (call: SeenEvent): boolean => (this.shortenings.get(call.id)?.whole ?? call) === whole;
    this.statefulCalls = this.statefulCalls.map((call) => (isReplaced(call) ? event : call));
  }

  /** What a new event takes from the context, and from these parents. */
  private passedOn(parents: readonly number[]): Inherited {
    let { basis, revokedBy } = this;
    for (const parent of parents.flatMap((id) => this.events.get(id) ?? [])) {
      basis = union(basis, parent.basis);
      revokedBy = mergeRevokedBy(revokedBy, parent.revokedBy);
    }
    return { basis, revokedBy };
  }

  private startTurn({ id, evidence }: SeenEvent): void {
    this.turn = id;
    for (const fingerprint of parseFingerprints(evidence?.argsText)) this.privateWords.add(fingerprint);
  }

  private hold(event: SeenEvent): void {
    const basis = union(this.basis, event.basis);
    if (basis !== this.basis) {
      const held = classesOf(this.basis);
      for (const each of classesOf(event.basis).filter((name) => !held.includes(name))) {
        const first = this.firstIntroducers.get(each) ?? sourceName(event);
        this.firstIntroducers.set(each, first);
        this.introducers.set(each, classesOf(classesIn(event)).includes(each) ? sourceName(event) : first);
      }
      this.basis = basis;
    }
    this.revokedBy = mergeRevokedBy(this.revokedBy, event.revokedBy);
    for (const { id, digest, excerpt_digest } of event.recalled ?? []) {
      this.recalledIds.add(id);
      if (digest !== null) this.recalledTexts.set(digest, id);
      if (excerpt_digest !== null) this.recalledTexts.set(excerpt_digest, id);
    }
  }

  /** The reset before, as a parent, stands for all that it kept. */
  private reset(id: number, parents: number[]): void {
    const kept = parents.flatMap((parent) => (parent === this.resetId ? [...this.kept] : parent));
    this.resetId = id;
    this.kept = new Set(kept.sort((a, b) => a - b));
    this.reshown.clear();
    this.basis = "";
    this.revokedBy = NOT_REVOKED;
    this.prompted = false;
    this.replied = false;
    this.recalledIds.clear();
    this.recalledTexts.clear();
    this.ownWords.clear();
    for (const each of this.kept) this.hold(this.events.get(each) as SeenEvent);
  }

  private reshow(ids: number[]): void {
    for (const id of ids) {
      this.reshown.add(id);
      this.hold(this.events.get(id) as SeenEvent);
    }
  }

  private followCalls(event: SeenEvent, links: EventLinks): void {
    if (event.kind === "user" || event.kind === "tool" || event === this.callerLink) this.prompted = true;
    if (event.kind === "user") this.unanswered = undefined;
    if (event.kind === "tool" && this.unanswered?.calls) this.unanswered.calls--;
    if (event.kind === "model") {
      this.replied = true;
      this.replies.push(event.id);
      this.unanswered = { reply: event, calls: marksOf(links).filter((mark) => mark === "call").length };
    }
    if (!isStateful(event, links)) return;
    // A reply depends on the others of its context, and a result on the dropped ones too.
    const dropped = event.kind === "model" ? this.statefulCalls.filter(({ id }) => id < this.resetId) : [];
    this.statefulCalls = [...dropped, event];
  }

  addMemory(id: number, write: WriteIdentity): void {
    this.writesLike(write).set(repeatKey(write), id);
    this.memoryCount++;
    this.records++;
  }

  /** The memory that this write would repeat. */
  earlierWrite(write: WriteIdentity): number | undefined {
    return this.writesLike(write).get(repeatKey(write));
  }

  private writesLike(write: WriteIdentity): Map<string, number> {
    return write.event === null ? this.ownWords : this.quotes;
  }
}
