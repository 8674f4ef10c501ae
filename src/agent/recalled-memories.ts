import type { Conversation } from "../api/custody.js";
import type { Hit } from "../api/memories.js";
import { withPassage } from "../core/text/passage.js";
import { isOurRendering } from "../core/text/recalled-block.js";
import { renderHit, renderLines } from "../sdk/render.js";
import { decodeJson, fieldsOf, stringOf } from "../transcripts/values.js";
import { addEdit, type Edits, newResult } from "./edits.js";
import { isTyped, type PlacedEntry, type Step } from "./entries.js";
import { NO_MEMORIES } from "./memory-tools.js";
import { mapStrings } from "./strings.js";

interface Line {
  id: string;
  identity: string;
  text: string;
}

/** The witnesses of a fact are one memory, unless they end at different times. Another passage is other text. */
const identityOf = ({ id, repeats, expires, passage }: Hit): string =>
  JSON.stringify([repeats ?? id, expires, passage?.start, passage?.end]);

/** By identity, the id under which a request first shows a memory. */
type FirstShown = Map<string, string>;

const linesOf = (hits: readonly Hit[]): Line[] =>
  hits.map((hit) => ({ id: hit.id, identity: identityOf(hit), text: renderHit(hit) }));

export interface Placement {
  /** Every memory that the request shows. */
  shown: Set<string>;
  /** Those of them that are in blocks. */
  inBlocks: string[];
}

/** What one conversation has recalled, as the store last gave it. It is a cache, which each request brings up to date. */
export class RecalledMemories {
  /** Roughly the bytes held. */
  weight = 0;
  #cursor: string | undefined;
  /** By the user's message. */
  readonly #blocks = new Map<string, Line[]>();
  readonly #others = new Map<string, Hit>();

  get isEmpty(): boolean {
    return this.#cursor === "" && this.#blocks.size === 0;
  }

  /** Returns whether the context is intact. */
  async refresh(chat: Conversation): Promise<boolean> {
    const { blocks, others, additions, cursor, intact } = await chat.recalled({ after: this.#cursor });
    if (!additions) {
      this.#blocks.clear();
      this.#others.clear();
      this.weight = 0;
    }
    this.#cursor = cursor;
    for (const { turn, hits } of blocks) this.setBlock(turn, hits);
    for (const hit of others) {
      this.#others.set(hit.id, hit);
      this.weight += 4 * hit.content.length;
    }
    return intact;
  }

  setBlock(turn: string, hits: readonly Hit[]): void {
    const lines = linesOf(hits);
    this.#blocks.set(turn, lines);
    for (const { text } of lines) this.weight += 2 * text.length;
  }

  /**
   * Adds each turn's block, and rewrites the results of `recall`, so that the request shows a memory only where it
   * first comes. `turnOf` gives the user's message whose block goes with a message.
   */
  place(entries: readonly PlacedEntry[], edits: Edits, turnOf: (entry: PlacedEntry) => string | undefined): Placement {
    const shown = new Set<string>();
    const first: FirstShown = new Map();
    const inBlocks: string[] = [];
    for (const entry of entries) {
      const edit = edits.get(entry.index) ?? {};
      if (edit.omit) continue;
      const lines = this.#blocks.get(turnOf(entry) ?? "")?.filter(({ id }) => !shown.has(id)) ?? [];
      for (const { id, identity } of lines) {
        if (!first.has(identity)) first.set(identity, id);
        shown.add(id);
        inBlocks.push(id);
      }
      if (lines.length > 0) addEdit(edits, entry.index, { memories: renderLines(lines.map(({ text }) => text)) });
      for (const step of entry.steps) {
        const value =
          isOurResult(step) && newResult(edit, step.callId) === undefined && this.#rewrite(step, shown, first);
        if (value) addEdit(edits, entry.index, { results: { [step.callId ?? ""]: value } });
      }
    }
    return { shown, inBlocks };
  }

  /** The result's new value, if it needs one. */
  #rewrite({ rendering }: Step, shown: Set<string>, first: FirstShown): unknown {
    let changed = false;
    const value = mapStrings(rendering, (text) => {
      if (!isOurRendering(text)) return text;
      const lines = text.split("\n").filter((line) => line.startsWith("{"));
      const current = lines.flatMap((line) => this.#currentLine(line, shown, first) ?? []);
      if (current.length === lines.length && current.every((line, i) => line === lines[i])) return text;
      changed = true;
      return renderLines(current) || NO_MEMORIES;
    });
    return changed ? value : undefined;
  }

  #currentLine(line: string, shown: Set<string>, first: FirstShown): string | undefined {
    const { id, content, outdated, passage } = fieldsOf(decodeJson(line));
    const whole = this.#others.get(stringOf(id) ?? "");
    if (!whole) return undefined;
    const { start, end } = fieldsOf(passage);
    const hit = typeof start === "number" && typeof end === "number" ? withPassage(whole, [start, end]) : whole;
    const earlier = first.get(identityOf(hit));
    if (earlier) return JSON.stringify({ id: earlier, shown: "earlier in this conversation" });
    first.set(identityOf(hit), hit.id);
    if (!hit.passage) shown.add(hit.id);
    // An erasure or a revocation may have cut words out of it since.
    return hit.content === content ? line : renderHit({ ...hit, outdated: outdated === true || undefined });
  }
}

/** A result that has a class was not produced by us, whatever it looks like. */
const isOurResult = ({ rendering, stored }: Step): boolean => rendering !== undefined && stored.event?.class === null;

/** The user's message that an entry holds. */
export const turnIn = ({ steps }: PlacedEntry): string | undefined => steps.findLast(isTyped)?.stored.namedId;
