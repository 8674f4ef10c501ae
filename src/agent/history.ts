import type { EventInput, RetrievedDocument } from "../api/conversation.js";
import { withoutSpans } from "../core/text/documents.js";
import type { Message } from "../transcripts/message.js";
import { type Translated, Translator } from "../transcripts/translator.js";
import { RequestDocuments, type RequestTexts } from "./documents.js";
import type { Entry, Step, Stored } from "./entries.js";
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
  /** Its newest message has been witnessed, perhaps by another process, so an equal event in the store is that one. */
  repeated?: boolean;
  /** The provider holds earlier turns, under this id. */
  continues?: string;
  /** The names of the tools that the request offers. */
  tools?: readonly string[];
  /** For a framework that builds its request from the history: whether it left this message out. */
  isAbsent?(index: number): boolean;
  /** Likewise: the texts in the request that match no message. */
  otherTexts?(): readonly string[];
  /** The retrieved text that the host put in the request. Left out where this is no request to the model. */
  documents?: readonly RetrievedDocument[];
}

export interface Instruction {
  text: string;
  stored: Stored[];
}

export interface Pending {
  event: EventInput;
  /** It has only just happened, so it is a new event even if the store has an equal one. */
  fresh: boolean;
  /** Where the store's answer goes. */
  stored: Stored;
}

/** The engine turns a sub-agent's `user` event into its caller's model text, and links the two there. */
function translatePrompt(translator: Translator, message: Message): Translated[] {
  const text = message.blocks.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n\n");
  const rest = translator.push({ ...message, blocks: message.blocks.filter((block) => block.type !== "text") });
  return [{ step: { kind: "user", text } }, ...rest];
}

/** Ours, and ADK's when it searches our memory service. */
const RECALL_TOOLS = ["recall", "load_memory"];

/** A file that the user sends cannot depend on what the model has read. */
function markAttached(step: Identified): Identified {
  const { event } = step;
  const isFile = event.kind === "tool" && event.tool === "attachment" && event.args !== undefined;
  return isFile ? { ...step, event: { ...event, attached: true } } : step;
}

const markEarlier = (step: Identified): Identified =>
  step.event.kind === "user" ? { ...step, event: { ...step.event, earlier: true } } : step;

const isPrompt = ({ speaker, blocks }: Message): boolean =>
  speaker === "user" && blocks.every(({ type }) => type !== "result");

const callIdsOf = ({ blocks }: Message): string[] =>
  blocks.flatMap((block) => (block.type === "call" && !block.hosted ? (block.id ?? []) : []));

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
  /** No call has been answered since the user last spoke, and nothing has been recalled for it. */
  awaitsRecall = false;
  /** One for each message of the history last shown. */
  entries: Entry[] = [];
  instructions: Instruction[] = [];
  readonly documents = new RequestDocuments();
  /** The reply that made each call. */
  readonly callers = new Map<string, Stored>();
  /** Calls that the model made here and no tool has run. An error that answers one is the framework's own. */
  readonly unrun = new Set<string>();
  /** Calls that the framework answers by itself, with nothing but the model's words and its own. */
  readonly echoed = new Set<string>();

  readonly #witnessed = new Map<string, number>();
  /** By the id that the event was sent with. */
  readonly #stored = new Map<string, Stored>();
  /** By digest: events that we saw happen, until the history shows them. Counting could take one for an equal one. */
  readonly #unread = new Map<string, Stored>();
  #newestWords: Stored | undefined;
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
    return this.#bytes + 500 * this.#stored.size;
  }

  /** The event of the user's newest message. */
  get turnId(): string | undefined {
    return this.#newestWords?.namedId;
  }

  /** Events that we saw happen. `resent` says that some process may have witnessed these very ones. */
  happened(steps: readonly Translated[], resent = false): Pending[] {
    this.#answered = true;
    return steps.map(identify).map((step) => {
      const pending = resent ? this.#again(step) : this.#next(step);
      this.#unread.set(step.digest, pending.stored);
      return pending;
    });
  }

  catchUp(shown: Shown, subagent: boolean): Pending[] {
    const pending = shown.instructions ? this.#instruct(shown.instructions) : [];
    const start = this.#align(shown);
    const messages = shown.views.slice(start).map((view, i) => {
      this.#copies.push(snapshot(view));
      this.#bytes += sizeOf(view);
      const message = shown.decode(start + i);
      const prompt = subagent && message.speaker === "user" && message.blocks.some(({ type }) => type === "text");
      const steps = (prompt ? translatePrompt(this.#translator, message) : this.#translator.push(message)).map(
        identify,
      );
      return { message, steps: !subagent && isPrompt(message) ? steps.map(markAttached) : steps };
    });
    const lastPrompt = messages.findLastIndex(({ message }) => isPrompt(message));
    pending.push(...this.#placeDocuments(shown, subagent ? [] : messages.slice(0, lastPrompt + 1), start));
    const hasReply = ({ steps }: { steps: Identified[] }): boolean => steps.some(({ event }) => event.kind === "model");
    const lastReply = messages.findLastIndex(hasReply);
    const endOfEarlierTurns = messages.findLastIndex((each, i) => i < lastPrompt && hasReply(each));
    messages.forEach(({ message, steps }, i) => {
      const newest = i === messages.length - 1 && !shown.repeated;
      const entry: Entry = { speaker: message.speaker, steps: [], callIds: callIdsOf(message) };
      for (const step of steps) {
        pending.push(...this.#read(i < endOfEarlierTurns ? markEarlier(step) : step, newest, i < lastReply));
        entry.steps.push(this.#stepFor(step));
      }
      this.entries.push(entry);
      const reply = entry.steps.findLast(({ kind }) => kind === "model");
      for (const id of entry.callIds) if (reply) this.callers.set(id, reply.stored);
    });
    // A summary in the middle of a turn moves the user's message, and must not rename the turn.
    this.turn ??= this.#place && digestOf([this.#place, shown.continues ?? null]);
    this.resumed ||= this.#translator.partial || shown.continues !== undefined;
    return pending;
  }

  /** `messages` are those from `start` on, which are new to this object, as far as the newest prompt. */
  #placeDocuments(shown: Shown, messages: RequestTexts["turn"], start: number): Pending[] {
    const { documents, instructions = [], views } = shown;
    if (!documents) return [];
    const first = messages.findLastIndex(({ message }) => !isPrompt(message)) + 1;
    const others = (): Message[] =>
      views.flatMap((_, i) => (i >= start + first && i < start + messages.length ? [] : shown.decode(i)));
    const unwitnessed = this.documents.place(documents, { instructions, turn: messages.slice(first), others });
    return unwitnessed.map(({ event, stored }) => ({ event, stored, fresh: false }));
  }

  #instruct(texts: readonly string[]): Pending[] {
    const pending: Pending[] = [];
    const translator = new Translator({ live: true });
    const read = (text: string): Instruction => {
      const steps = translator.push({ speaker: "system", blocks: [{ type: "text", text }] }).map(identify);
      for (const step of steps)
        if (!this.#witnessed.has(step.digest))
          pending.push(this.#number({ ...step, event: this.#unseen(step, false) }, 1));
      return { text, stored: steps.map(({ digest }) => this.#stored.get(`${digest}.1`) as Stored) };
    };
    this.instructions = texts.map((text) => this.instructions.find((known) => known.text === text) ?? read(text));
    this.resumed ||= translator.partial;
    return pending;
  }

  /** How many messages were read before. Unless the history was only trimmed and added to, it is read afresh. */
  #align({ views, anonymous }: Shown): number {
    const kept: unknown[] = [];
    let lastKept = true;
    const entries: Entry[] = [];
    for (const [index, copy] of this.#copies.entries()) {
      lastKept = kept.length < views.length && matches(copy, views[kept.length]);
      if (!lastKept) continue;
      kept.push(copy);
      entries.push(this.entries[index] as Entry);
    }
    const askedAgain = anonymous && this.#answered && kept.length === views.length;
    if (lastKept && !askedAgain) {
      this.#copies = kept;
      this.entries = entries;
      return kept.length;
    }
    this.#copies = [];
    this.entries = [];
    this.#unread.clear();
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
      this.request = event.documents ? withoutSpans(event.text, event.documents) : event.text;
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

  /** For the step that was read last. */
  #stepFor({ event, digest, callId }: Identified): Step {
    const counted = this.#stored.get(`${digest}.${this.#counts.get(digest)}`) as Stored;
    if (event.kind === "user") {
      this.#newestWords = counted;
      this.awaitsRecall = true;
      return { kind: "user", stored: counted };
    }
    if (callId !== undefined) this.awaitsRecall = false;
    const stored = this.#unread.get(digest) ?? counted;
    this.#unread.delete(digest);
    const rendering = event.kind === "tool" && RECALL_TOOLS.includes(event.tool) ? event.result : undefined;
    return { kind: event.kind, stored, callId, rendering };
  }

  /** If the store saw this result produced, it knows the id, and the first record stands with its class. */
  #unseen({ event, callId }: Identified, old: boolean): EventInput {
    if (event.kind === "model") return { ...event, unverified: true };
    if (event.kind !== "tool" || event.relay) return event;
    const isFrameworks = event.error || this.echoed.delete(callId ?? "");
    if (isFrameworks && !event.unverified && this.unrun.delete(callId ?? "")) return { ...event, relay: true };
    return { ...event, unverified: true, at: old ? null : undefined };
  }

  #next(step: Identified): Pending {
    return { ...this.#number(step, (this.#witnessed.get(step.digest) ?? 0) + 1), fresh: true };
  }

  #again(step: Identified): Pending {
    const count = this.#witnessed.get(step.digest) ?? 0;
    return this.#number(step, this.#unread.has(step.digest) ? count : count + 1);
  }

  #number({ event, digest }: Identified, count: number): Pending {
    this.#witnessed.set(digest, count);
    const id = `${digest}.${count}`;
    const stored: Stored = {};
    this.#stored.set(id, stored);
    return { event: { ...event, id }, fresh: false, stored };
  }
}
