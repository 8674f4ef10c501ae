import { LIMITS } from "../limits.js";
import type { Evidence } from "./evidence.js";
import { fold, type Span } from "./fold.js";
import { asJson, eachMember, jsonView, type Member, readable, stringOf } from "./json-view.js";
import { Needle } from "./needle.js";

/** The members of a proposed JSON object. They are a quote if one object of a result has them all, in any order. */
export class Pairs {
  readonly #keys = new Set<string>();
  /** Each member as it reads in a folded view, with a needle for its value. */
  readonly #values = new Map<string, Needle>();

  private constructor(view: string) {
    eachMember(view, (member: Member): void => {
      if (member.depth !== 1) return;
      const value = view.slice(...(stringOf(view, member) ?? [member.value, member.end]));
      this.#keys.add(fold(view.slice(member.start, member.value)));
      this.#values.set(fold(view.slice(member.start, member.end)), new Needle(fold(readable(value))));
    });
  }

  /** Undefined unless the content is a JSON object with members. */
  static of(content: string): Pairs | undefined {
    const view = /^\s*\{\s*"/.test(content) ? jsonView(content) : null;
    return view === null ? undefined : new Pairs(view);
  }

  mayBeIn(text: Pick<Evidence, "mayHold">): boolean {
    return [...this.#values.values()].every((value) => text.mayHold(value));
  }

  /** The spans of these members in the view of the event, in the first object that has them all. */
  find(evidence: Evidence): [Span, ...Span[]] | undefined {
    const { view, isJson } = evidence.haystack;
    if (!isJson || !this.mayBeIn(evidence)) return undefined;
    const seenAtDepth: (Map<string, Span> | undefined)[] = [];
    let found: Span[] | undefined;
    eachMember(view, ({ start, value, end, depth, scalar }: Member): void => {
      if (found || depth > LIMITS.nesting) return;
      if (!scalar) {
        const inside = seenAtDepth[depth + 1];
        if (inside?.size === this.#values.size) found = [...inside.values()];
        seenAtDepth[depth + 1] = undefined;
      }
      if (!this.#keys.has(fold(view.slice(start, value)))) return;
      const pair = fold(view.slice(start, end));
      if (this.#values.has(pair)) seenAtDepth[depth] = (seenAtDepth[depth] ?? new Map()).set(pair, [start, end]);
    });
    return found as [Span, ...Span[]] | undefined;
  }

  /** Visits each object of a view that has several of these keys, as the JSON of just those members. */
  eachAlike(view: string, before: number, visit: (json: string) => void): void {
    const seenAtDepth: (string[] | undefined)[] = [];
    eachMember(view, ({ start, value, end, depth, scalar }: Member): void => {
      if (start >= before || depth > LIMITS.nesting) return;
      if (!scalar) {
        const inside = seenAtDepth[depth + 1] ?? [];
        if (inside.length > 1) visit(`{${inside.map(asJson).join(", ")}}`);
        seenAtDepth[depth + 1] = undefined;
      } else if (this.#keys.has(fold(view.slice(start, value)))) {
        seenAtDepth[depth] ??= [];
        seenAtDepth[depth].push(view.slice(start, end));
      }
    });
  }

  /** Whether the model put every one of the values in the call's arguments. */
  areEchoed(evidence: Evidence): boolean {
    return [...this.#values.values()].every((value) => evidence.isEcho(value));
  }
}
