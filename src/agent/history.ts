import type { EventInput } from "../api/conversation.js";
import type { Message } from "../transcripts/message.js";
import { type Translated, Translator } from "../transcripts/translator.js";
import { digestOf, type Identified, identify } from "./identity.js";
import { matches, sizeOf, snapshot } from "./snapshot.js";

/** A conversation as a framework is about to show it to the model. */
export interface Shown {
  instructions?: readonly string[];
  /** For each message, plain data that changes whenever the message does. */
  views: readonly unknown[];
  decode(index: number): Message;
  /** Decodes a message of this framework that is not in the history. */
  read(message: unknown): Message;
  /** Messages have no ids, so the same history after an answer is a new turn. */
  anonymous?: boolean;
  /** The provider holds earlier turns, under this id. */
  continues?: string;
}

export interface Pending {
  event: EventInput;
  /** It has only just happened, so it is a new event even if the store has an equal one. */
  fresh: boolean;
}

/** The engine turns a sub-agent's `user` event into its caller's model text, and links the two there. */
function translatePrompt(translator: Translator, message: Message): Translated[] {
  const text = message.blocks.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n\n");
  const rest = translator.push({ ...message, blocks: message.blocks.filter((block) => block.type !== "text") });
  return [{ step: { kind: "user", text } }, ...rest];
}

/**
 * Works out what is new in a history that a framework resends at each step.
 *
 * An event's id is its digest and how many equal events came before it. Trimming only lowers that count, so any
 * process arrives at ids that the store knows, and what this object holds is no more than a cache.
 */
export class History {
  /** The history shows turns from before the newest one. */
  resumed = false;
  /** What the user last said. */
  request = "";
  /** Names the user's turn, alike in every process and on a retry. */
  turn: string | undefined;
  /** Calls that the model made here and no tool has run. An error that answers one is the framework's own. */
  readonly unrun = new Set<string>();
  /** Calls that the framework answers by itself, with nothing but the model's words and its own. */
  readonly echoed = new Set<string>();

  readonly #witnessed = new Map<string, number>();
  #instructions: readonly string[] = [];
  #copies: unknown[] = [];
  #bytes = 0;
  #counts = new Map<string, number>();
  #translator = new Translator({ live: true });
  #previous = "";
  /** The newest result since the user last spoke. Its call's id tells apart turns that read alike. */
  #lastResult = "";
  #place: string | undefined;
  #asked = false;
  #answered = false;

  /** Roughly the bytes held. */
  get weight(): number {
    return this.#bytes + 500 * this.#witnessed.size;
  }

  /** Events that we saw happen. */
  happened(steps: readonly Translated[]): Pending[] {
    this.#answered = true;
    return steps.map((step) => this.#next(identify(step)));
  }

  catchUp(shown: Shown, subagent: boolean): Pending[] {
    const pending = this.#instruct(shown.instructions ?? this.#instructions);
    const start = this.#align(shown);
    const messages = shown.views.slice(start).map((view, i) => {
      this.#copies.push(snapshot(view));
      this.#bytes += sizeOf(view);
      const message = shown.decode(start + i);
      const prompt = subagent && message.speaker === "user" && message.blocks.some(({ type }) => type === "text");
      return (prompt ? translatePrompt(this.#translator, message) : this.#translator.push(message)).map(identify);
    });
    const lastReply = messages.findLastIndex((steps) => steps.some(({ event }) => event.kind === "model"));
    messages.forEach((steps, i) => {
      const newest = i === messages.length - 1;
      for (const step of steps) pending.push(...this.#read(step, newest, i < lastReply));
    });
    // A summary in the middle of a turn moves the user's message, and must not rename the turn.
    this.turn ??= this.#place && digestOf([this.#place, shown.continues ?? null]);
    this.resumed ||= this.#translator.partial || shown.continues !== undefined;
    return pending;
  }

  #instruct(instructions: readonly string[]): Pending[] {
    const changed = instructions.filter((text) => !this.#instructions.includes(text));
    this.#instructions = instructions;
    if (changed.length === 0) return [];
    const translator = new Translator({ live: true });
    const steps = changed.flatMap((text) => translator.push({ speaker: "system", blocks: [{ type: "text", text }] }));
    this.resumed ||= translator.partial;
    return steps.map(identify).flatMap((step) => (this.#witnessed.has(step.digest) ? [] : this.#number(step, 1)));
  }

  /** How many messages were read before. Unless the history was only trimmed and added to, it is read afresh. */
  #align({ views, anonymous }: Shown): number {
    const kept: unknown[] = [];
    let lastKept = true;
    for (const copy of this.#copies) {
      lastKept = kept.length < views.length && matches(copy, views[kept.length]);
      if (lastKept) kept.push(copy);
    }
    const askedAgain = anonymous && this.#answered && kept.length === views.length;
    if (lastKept && !askedAgain) {
      this.#copies = kept;
      return kept.length;
    }
    this.#copies = [];
    this.#bytes = 0;
    this.#counts = new Map();
    this.#translator = new Translator({ live: true });
    this.#previous = "";
    this.#lastResult = "";
    this.#asked = false;
    return 0;
  }

  #read(step: Identified, newest: boolean, old: boolean): Pending[] {
    const { event, digest } = step;
    const count = (this.#counts.get(digest) ?? 0) + 1;
    this.#counts.set(digest, count);
    const previous = this.#previous;
    this.#previous = digest;
    this.resumed ||= event.kind === "model" && this.#asked;
    if (event.kind === "tool") this.#lastResult = digest;
    if (event.kind === "user") {
      this.#asked = true;
      this.request = event.text;
      this.#place = `${this.#lastResult} ${previous} ${digest} ${count}`;
      this.#lastResult = "";
      if (newest) {
        this.#answered = false;
        this.turn = undefined;
        return [this.#next(step)];
      }
      if (count > (this.#witnessed.get(digest) ?? 0)) this.turn = undefined;
    }
    if (count <= (this.#witnessed.get(digest) ?? 0)) return [];
    return [this.#number({ ...step, event: this.#unseen(step, old) }, count)];
  }

  /** If the store saw this result produced, it knows the id, and the first record stands with its class. */
  #unseen({ event, callId }: Identified, old: boolean): EventInput {
    if (event.kind !== "tool" || event.relay) return event;
    const isFrameworks = event.error || this.echoed.delete(callId ?? "");
    if (isFrameworks && !event.unverified && this.unrun.delete(callId ?? "")) return { ...event, relay: true };
    return { ...event, unverified: true, at: old ? null : undefined };
  }

  #next(step: Identified): Pending {
    return { ...this.#number(step, (this.#witnessed.get(step.digest) ?? 0) + 1), fresh: true };
  }

  #number({ event, digest }: Identified, count: number): Pending {
    this.#witnessed.set(digest, count);
    return { event: { ...event, id: `${digest}.${count}` }, fresh: false };
  }
}
