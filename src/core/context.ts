import { type Basis, classesOf, union } from "./basis.js";
import { LIMITS } from "./limits.js";
import { mergeRevokedBy, NOT_REVOKED, type RevokedBy } from "./lineage.js";
import type { Evidence } from "./text/quote.js";
import type { EventKind, SourceClass } from "./vocabulary.js";
import { isQuote, type Origin } from "./vocabulary.js";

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
}

export interface RecalledMemory {
  id: number;
  digest: string | null;
  excerpt_digest: string | null;
}

/** The fields in which two writes of one conversation must agree for the second to be a repeat. */
export interface WriteIdentity {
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

const RECORD_WEIGHT = 300;

/** Everything that one conversation has witnessed, folded into what the gate needs to know. */
export class Context {
  basis: Basis = "";
  revokedBy: RevokedBy = NOT_REVOKED;
  /** The first tool result or recalled memory to enter. */
  derivedSince = Infinity;
  turn = 0;
  eventCount = 0;
  memoryCount = 0;
  lastNode = 0;
  /** Roughly the bytes held, for the cache's budget. */
  weight = 4 * RECORD_WEIGHT;
  /** The user and tool events, oldest first. */
  readonly sources: SeenEvent[] = [];
  /** The events that the host gave an id, by a digest of that id and their content. */
  readonly identified = new Map<string, SeenEvent>();
  /** The source that first brought each class in. */
  readonly introducers = new Map<SourceClass, string>();
  readonly writes = new Map<string, number>();
  /** The keys that it has written to, by their digests. */
  readonly keyDigests = new Set<string | null>();
  readonly recalledIds = new Set<number>();
  readonly recalledTexts = new Map<string, number>();
  /** The length of the evidence held, and how many of the oldest sources have lost theirs to the limit. */
  private quotable = { length: 0, from: 0 };

  addEvent(event: SeenEvent, identity: string | null): void {
    const basis = union(this.basis, event.basis);
    if (basis !== this.basis) {
      for (const each of classesOf(event.basis)) {
        if (!this.introducers.has(each)) this.introducers.set(each, sourceName(event));
      }
      this.basis = basis;
    }
    this.revokedBy = mergeRevokedBy(this.revokedBy, event.revokedBy);
    if (event.kind === "tool" || event.kind === "recall") this.derivedSince = Math.min(this.derivedSince, event.id);
    if (event.kind === "user") this.turn = event.id;
    if (event.kind === "user" || event.kind === "tool") this.sources.push(event);
    if (identity !== null) this.identified.set(identity, event);
    this.eventCount++;
    this.weight += RECORD_WEIGHT;
    this.countEvidence(event, 1);
    while (this.quotable.length > LIMITS.quotableLength) {
      const oldest = this.sources[this.quotable.from++] as SeenEvent;
      this.countEvidence(oldest, -1);
      oldest.evidence = undefined;
    }
  }

  private countEvidence({ evidence }: SeenEvent, sign: 1 | -1): void {
    const length = sign * (evidence?.length ?? 0);
    this.quotable.length += length;
    this.weight += 3 * length;
  }

  addMemory(id: number, write: WriteIdentity): void {
    this.writes.set(repeatKey(write), id);
    if (write.key_digest !== null) this.keyDigests.add(write.key_digest);
    this.memoryCount++;
    this.weight += RECORD_WEIGHT;
  }

  addRecalled({ id, digest, excerpt_digest }: RecalledMemory): void {
    if (!this.recalledIds.has(id)) this.weight += RECORD_WEIGHT;
    this.recalledIds.add(id);
    if (digest !== null) this.recalledTexts.set(digest, id);
    if (excerpt_digest !== null) this.recalledTexts.set(excerpt_digest, id);
  }
}
