import type { TranscriptStep } from "../api/conversation.js";
import { CustodyError } from "../core/errors.js";
import { LIMITS } from "../core/limits.js";
import type { Format } from "./format-names.js";
import type { Message } from "./message.js";
import { type Translated, Translator } from "./translator.js";
import { defined } from "./values.js";

export interface Header {
  id?: string;
  user?: string;
  /** The name on the user's messages. It may be no id, so any user that is known comes first. */
  speaker?: string;
  /** The owner's id at the service that exported it. */
  account?: string;
  /** It comes from someone's own data export, so it must not go without an owner. */
  personal?: boolean;
  /** Epoch milliseconds. */
  startedAt?: number;
  agent?: string;
  partial?: boolean;
  /** The id of the conversation that called this one. */
  parent?: string;
  format: Format;
  place: string;
}

export interface Transcript extends Header {
  steps: TranscriptStep[];
  /** The kinds of attachment and unknown content block in it, each witnessed with the class `unknown`. */
  unknownBlocks: string[];
}

function checkSize(step: TranscriptStep, position: number): void {
  const text = step.kind === "tool" ? step.result : "text" in step ? step.text : undefined;
  if (typeof text === "string" && text.length > LIMITS.eventLength) {
    throw new CustodyError("limit-exceeded", `The text is over ${LIMITS.eventLength} characters. Shorten it.`);
  }
  if (position > LIMITS.eventsPerCall) {
    throw new CustodyError("limit-exceeded", `The conversation has over ${LIMITS.eventsPerCall} events. Split it.`);
  }
}

/** One conversation of a file, as it is read. */
export class Thread {
  readonly header: Header;
  readonly steps: TranscriptStep[] = [];
  readonly #translator: Translator;

  constructor(header: Header, subagent = false) {
    this.header = header;
    this.#translator = new Translator({ subagent });
  }

  push(message: Message): Translated[] {
    const translated = this.#translator.push(message);
    const { startedAt } = this.header;
    for (const { step } of translated) {
      // A result may be much later than the start, and with no time it falls in the window of every incident.
      if (startedAt !== undefined && (step.kind === "user" || step.kind === "model")) step.at ??= startedAt;
      checkSize(step, this.steps.push(step));
    }
    return translated;
  }

  transcript(length = this.steps.length): Transcript {
    const partial = this.header.partial || this.#translator.partial || undefined;
    const unknownBlocks = length === this.steps.length ? [...this.#translator.unknownBlocks] : [];
    return defined({ ...this.header, partial, steps: this.steps.slice(0, length), unknownBlocks });
  }
}

/** A conversation and its sub-agents, ordered so that each link points at something already imported. */
export class Family {
  readonly #released = new Map<Thread, number>();
  readonly #order: [Thread, number][] = [];

  open(header: Header, caller?: Thread, subagent = caller !== undefined): Thread {
    if (caller) this.#release(caller);
    const thread = new Thread(header, subagent);
    this.#released.set(thread, 0);
    return thread;
  }

  /** Marks a caller's result as the answer of a sub-agent. */
  link(result: TranscriptStep, subagent: Thread): void {
    if (result.kind !== "tool") return;
    this.#release(subagent);
    result.subagent = subagent.header.id;
  }

  transcripts(): Transcript[] {
    for (const thread of this.#released.keys()) this.#release(thread);
    return this.#order.map(([thread, length]) => thread.transcript(length));
  }

  #release(thread: Thread): void {
    if (this.#released.get(thread) === thread.steps.length) return;
    this.#released.set(thread, thread.steps.length);
    this.#order.push([thread, thread.steps.length]);
  }
}

/** Reads one conversation, with its sub-agents, or throws and gives none of it. */
export type Reading = () => Transcript[];
