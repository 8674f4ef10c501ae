import type { SeenEvent } from "./context.js";
import { LIMITS } from "./limits.js";
import { classesIn, textsOf } from "./result-parts.js";
import { GramFilter } from "./text/grams.js";

/** A block is full at either size. Larger ones would hold most of a language's grams, and rule little out. */
const BLOCK_LENGTH = 32_000;
const BLOCK_EVENTS = 256;

type Trusted = ReadonlySet<string>;

/** Consecutive events of one group that have their text. One filter rules them all out at once. */
class Block {
  readonly events: SeenEvent[] = [];
  /** Of all the text that was put in. */
  length = 0;
  isFull = false;
  private filter: GramFilter | undefined;

  constructor(private readonly unindexed: Set<Block>) {}

  add(event: SeenEvent, length: number): void {
    this.events.push(event);
    this.length += length;
    this.isFull = this.length >= BLOCK_LENGTH || this.events.length >= BLOCK_EVENTS;
    if (this.isFull) this.unindexed.add(this);
  }

  /** `trusted` is the same at every call, since a change of policy drops every context. */
  index(trusted: Trusted): GramFilter {
    if (this.filter) return this.filter;
    const texts = this.events.flatMap((event) => textsOf(event, trusted));
    const only = texts.length === 1 ? texts[0] : undefined;
    this.filter = only?.filter ?? new GramFilter(texts.map(({ haystack }) => haystack.folded));
    this.unindexed.delete(this);
    return this.filter;
  }
}

/** Events of one source with the same classes and basis. Only layouts and incidents make one a better quote than another. */
export class SourceGroup {
  constructor(
    /** Oldest first, and never empty. */
    readonly events: SeenEvent[],
    readonly blocks: Block[] = [],
    private readonly includes: (event: SeenEvent) => boolean = () => true,
  ) {}

  get first(): SeenEvent {
    return this.events[0] as SeenEvent;
  }

  get last(): SeenEvent {
    return this.events.at(-1) as SeenEvent;
  }

  /** Those of its events that pass a test, if any do. */
  where(test: (event: SeenEvent) => boolean): SourceGroup | undefined {
    const events = this.events.filter(test);
    return events.length > 0 ? new SourceGroup(events, this.blocks, test) : undefined;
  }

  /** The events with text that no filter rules out, newest first. */
  *candidates(trusted: Trusted, mayMatch: (filter: GramFilter) => boolean): Generator<SeenEvent> {
    for (let i = this.blocks.length - 1; i >= 0; i--) {
      const block = this.blocks[i] as Block;
      if (!block.isFull || mayMatch(block.index(trusted))) yield* block.events.filter(this.includes).reverse();
    }
  }
}

export const hasUrl = (event: SeenEvent): boolean => event.url !== null || event.final_url !== null;

const groupKey = (event: SeenEvent): string =>
  `${event.kind} ${hasUrl(event)} ${event.layout !== undefined} ${classesIn(event)} ${event.basis} ${event.tool}`;

/** A conversation's user and tool events, arranged so that looking for words does not go through them all. */
export class SourceIndex {
  /** Oldest first. */
  readonly events: SeenEvent[] = [];
  /** Roughly the bytes that their text takes, with the forms in which it is searched. */
  weight = 0;
  private readonly byKey = new Map<string, SourceGroup>();
  private readonly unindexed = new Set<Block>();
  /** The length of the text held, and how many of the oldest events have lost theirs to the limit. */
  private readonly quotable = { length: 0, from: 0 };

  get groups(): SourceGroup[] {
    return [...this.byKey.values()];
  }

  /** The length of the text that the next search would have to index first. */
  get backlog(): number {
    let length = 0;
    for (const block of this.unindexed) length += block.length;
    return length;
  }

  add(event: SeenEvent): void {
    const key = groupKey(event);
    const group = this.byKey.get(key) ?? new SourceGroup([]);
    this.byKey.set(key, group);
    this.events.push(event);
    group.events.push(event);
    if (!event.evidence) return;
    if (group.blocks.at(-1)?.isFull !== false) group.blocks.push(new Block(this.unindexed));
    group.blocks.at(-1)?.add(event, event.evidence.length);
    this.count(event, 1);
    while (this.quotable.length > LIMITS.quotableLength) this.dropText(this.events[this.quotable.from++] as SeenEvent);
  }

  /** Indexes about this much of the backlog. */
  indexSome(trusted: Trusted, length: number): void {
    let left = length;
    for (const block of this.unindexed) {
      if (left <= 0) return;
      block.index(trusted);
      left -= block.length;
    }
  }

  private dropText(oldest: SeenEvent): void {
    if (!oldest.evidence) return;
    this.count(oldest, -1);
    oldest.evidence = undefined;
    const { blocks } = this.byKey.get(groupKey(oldest)) as SourceGroup;
    blocks[0]?.events.shift();
    if (blocks[0]?.events.length === 0) this.unindexed.delete(blocks.shift() as Block);
  }

  private count({ evidence, layout }: SeenEvent, sign: 1 | -1): void {
    this.quotable.length += sign * (evidence?.length ?? 0);
    this.weight += sign * (layout ? 2 : 1) * (evidence?.weight ?? 0);
  }
}
