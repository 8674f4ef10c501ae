import { LRUCache } from "lru-cache";
import type { ConversationOptions } from "../api/conversation.js";
import type { Custody } from "../api/custody.js";
import type { Message } from "../transcripts/message.js";
import { type Translated, Translator } from "../transcripts/translator.js";
import { History, type Pending, type Shown } from "./history.js";
import { callReceipt } from "./identity.js";
import type { ToolCall } from "./options.js";
import { eventsToResend } from "./resend.js";

const CACHE_BYTES = 64_000_000;
const EMPTY_WEIGHT = 4_000;

const caches = new WeakMap<Custody, LRUCache<string, Recorder>>();

/** Witnesses one conversation's events in order, each once. */
export class Recorder {
  history = new History();
  /** Whether this process has seen the conversation's history. */
  warm = false;
  /** The turn whose automatic recall found nothing. */
  searched: string | undefined;

  readonly #custody: Custody;
  /** A provider may answer its own tool's call in a later reply. */
  readonly #replies = new Translator({ live: true });
  /** The receipts of the newest reply's calls, which spare a read. */
  #newestCalls = new Set<string>();
  /** The conversation's latest `evidenceVersion`, and what it was when the whole history was last sent. */
  readonly #evidence = { version: 0, resentAt: 0 };
  #queue: Promise<unknown> = Promise.resolve();

  private constructor(custody: Custody) {
    this.#custody = custody;
  }

  /** Hosts attach an adapter anew for each request, so recorders are kept by conversation. */
  static of(custody: Custody, { scope, user, id }: ConversationOptions): Recorder {
    const cache = caches.get(custody) ?? new LRUCache<string, Recorder>({ maxSize: CACHE_BYTES });
    caches.set(custody, cache);
    const key = JSON.stringify([scope, user, id]);
    const recorder = cache.get(key) ?? new Recorder(custody);
    // The cache weighs a value only when it is new to it, and drops at once one that is over its budget.
    cache.delete(key);
    cache.set(key, recorder, { size: Math.min(EMPTY_WEIGHT + recorder.history.weight, CACHE_BYTES / 2) });
    return recorder;
  }

  async see(options: ConversationOptions, shown: Shown): Promise<void> {
    const subagent = options.parent !== undefined;
    const wasWarm = this.warm;
    await this.#record(options, () => {
      this.warm = true;
      return this.history.catchUp(shown, subagent);
    });
    // Only what is new was sent, and the model may want to quote older text that has aged out of the store.
    if (wasWarm && this.#evidence.version !== this.#evidence.resentAt) {
      for (const events of eventsToResend(shown, subagent))
        await this.#record(options, () => events.map((event) => ({ event, fresh: false })));
    }
    this.#evidence.resentAt = this.#evidence.version;
  }

  async said(options: ConversationOptions, reply: Message, calls: readonly ToolCall[]): Promise<void> {
    const receipts = calls.map(callReceipt);
    await this.#record(options, () => [
      ...this.history.happened(this.#replies.push(reply)),
      ...receipts.map((event) => ({ event, fresh: false })),
    ]);
    this.#newestCalls = new Set(receipts.map(({ id }) => id));
  }

  made(options: ConversationOptions, call: ToolCall): Promise<void> {
    return this.#record(options, () => [{ event: callReceipt(call), fresh: false }]);
  }

  async wasMade(options: ConversationOptions, call: ToolCall): Promise<boolean> {
    const event = callReceipt(call);
    return this.#newestCalls.has(event.id) || (await this.#custody.conversation(options).known({ event })).known;
  }

  happened(options: ConversationOptions, steps: readonly Translated[]): Promise<void> {
    return this.#record(options, () => this.history.happened(steps));
  }

  #record(options: ConversationOptions, read: () => Pending[]): Promise<void> {
    const done = this.#queue.then(async () => {
      try {
        await this.#witness(options, read());
      } catch (error) {
        // What the store holds is now in doubt, so the next step sends everything, and the ids sort it out.
        this.history = new History();
        this.warm = false;
        throw error;
      }
    });
    this.#queue = done.catch(() => {});
    return done;
  }

  async #witness(options: ConversationOptions, pending: Pending[]): Promise<void> {
    if (pending.length === 0) return;
    const chat = this.#custody.conversation({ ...options, resumed: options.resumed || this.history.resumed });
    const { events, evidenceVersion = 0 } = await chat.witness(pending.map(({ event }) => event));
    this.#evidence.version = evidenceVersion;
    // An equal event was trimmed away before this process saw the history.
    const mistaken = pending.filter(({ fresh }, i) => fresh && events[i]?.repeat);
    if (mistaken.length > 0) await chat.witness(mistaken.map(({ event }) => ({ ...event, id: undefined })));
  }
}
