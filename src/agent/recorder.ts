import type { ConversationOptions, EventInput } from "../api/conversation.js";
import type { Custody } from "../api/custody.js";
import type { Message } from "../transcripts/message.js";
import { type Translated, Translator } from "../transcripts/translator.js";
import { ConversationCache } from "./conversation-cache.js";
import type { Stored } from "./entries.js";
import { History, type Pending, type Shown } from "./history.js";
import { callReceipt, nthCallReceipt } from "./identity.js";
import type { ToolCall } from "./options.js";
import { RecalledMemories } from "./recalled-memories.js";
import type { ReplyOrigin } from "./request.js";
import { eventsToResend } from "./resend.js";

const CACHE_BYTES = 64_000_000;

const caches = new WeakMap<Custody, ConversationCache<Recorder>>();

const outsideHistory = (event: EventInput): Pending => ({ event, fresh: false, stored: {} });

/** Witnesses one conversation's events in order, each once. */
export class Recorder {
  history = new History();
  /** Whether this process has seen the conversation's history. */
  warm = false;
  readonly recalled = new RecalledMemories();

  readonly #custody: Custody;
  /** A provider may answer its own tool's call in a later reply. */
  readonly #replies = new Translator({ live: true });
  /** The receipts of the newest reply's calls, which spare a read. */
  #newestCalls = new Set<string>();
  /** By a call's name, how often the model has made it at least. */
  readonly #timesMade = new Map<string, number>();
  /** The conversation's latest `evidenceVersion`, and what it was when the whole history was last sent. */
  readonly #evidence = { version: 0, resentAt: 0 };
  /** By the name of its tool, each operation's own. */
  #operations: Map<string, string> | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(custody: Custody) {
    this.#custody = custody;
  }

  /** Hosts attach an adapter anew for each request, so recorders are kept by conversation. */
  static of(custody: Custody, { scope, user, id }: ConversationOptions): Recorder {
    const cache = caches.get(custody) ?? new ConversationCache<Recorder>(CACHE_BYTES);
    caches.set(custody, cache);
    return cache.use(JSON.stringify([scope, user, id]), () => new Recorder(custody));
  }

  /** Roughly the bytes held. */
  get weight(): number {
    return this.history.weight + this.recalled.weight;
  }

  /** `next` runs before any other history is taken in. */
  see<Result>(options: ConversationOptions, shown: Shown, next?: () => Promise<Result>): Promise<Result> {
    return this.#inTurn(async () => {
      const subagent = options.parent !== undefined;
      const wasWarm = this.warm;
      this.warm = true;
      await this.#witness(options, this.history.catchUp(shown, subagent));
      const fault = this.history.documents.takeFault();
      if (fault) this.#custody.conversation(options).reportError(fault);
      // Only what is new was sent, and the model may want to quote older text that has aged out of the store.
      if (wasWarm && this.#evidence.version !== this.#evidence.resentAt) {
        for (const events of eventsToResend(shown, subagent)) await this.#witness(options, events.map(outsideHistory));
      }
      this.#evidence.resentAt = this.#evidence.version;
      return next?.() as Promise<Result>;
    });
  }

  /** Returns the reply's event, if it said anything. */
  async said(
    options: ConversationOptions,
    reply: Message,
    calls: readonly ToolCall[],
    origin: ReplyOrigin,
    resent?: boolean,
  ): Promise<Stored | undefined> {
    const receipts = calls.map(callReceipt);
    const stored = await this.#inTurn(async () => {
      const pending = this.history.happened(this.#replies.push(reply), resent);
      const texts = pending.filter(({ event }) => event.kind === "model");
      for (const { event } of texts) Object.assign(event, origin);
      await this.#witness(options, [...pending, ...receipts.map(outsideHistory)]);
      return texts.at(-1)?.stored;
    });
    this.#newestCalls = new Set(receipts.map(({ id }) => id));
    return stored;
  }

  made(options: ConversationOptions, call: ToolCall): Promise<void> {
    return this.#inTurn(() => this.#witness(options, [outsideHistory(callReceipt(call))]));
  }

  /** Whether the model made this call, and in which reply if this process does not know. */
  async findCall(options: ConversationOptions, call: ToolCall): Promise<{ known: boolean; reply?: string }> {
    const event = callReceipt(call);
    return this.#newestCalls.has(event.id) ? { known: true } : this.#custody.conversation(options).known({ event });
  }

  /** Records that the model has made a call of this name once more. */
  countCall(options: ConversationOptions, name: string): Promise<void> {
    return this.#inTurn(async () => {
      for (let isNew = false; !isNew; ) {
        const nth = (this.#timesMade.get(name) ?? 0) + 1;
        const pending = outsideHistory(nthCallReceipt(name, nth));
        await this.#witness(options, [pending]);
        this.#timesMade.set(name, nth);
        isNew = !pending.stored.event?.repeat;
      }
    });
  }

  /** Names the newest call of this name that the model made, alike in every process. */
  async newestCall(options: ConversationOptions, name: string): Promise<string | undefined> {
    const chat = this.#custody.conversation(options);
    let nth = this.#timesMade.get(name) ?? 0;
    while ((await chat.known({ event: nthCallReceipt(name, nth + 1) })).known) nth++;
    return nth === 0 ? undefined : nthCallReceipt(name, nth).id;
  }

  happened(options: ConversationOptions, steps: readonly Translated[], resent?: boolean): Promise<void> {
    return this.#inTurn(() => this.#witness(options, this.history.happened(steps, resent)));
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const done = this.#queue.then(async () => {
      try {
        return await work();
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

  /**
   * The history may hold more than the model will be shown, and none of our relays keeps state.
   * An operation's result has the operation's name, as from `act`, so that one rule or revocation covers both.
   */
  #asSent(event: EventInput): EventInput {
    if (event.kind !== "tool") return { ...event, shown: false };
    this.#operations ??= new Map(this.#custody.actions.tools().map(({ name, operation }) => [name, operation]));
    const sent = { shown: false, ...event, tool: this.#operations.get(event.tool) ?? event.tool };
    return event.relay ? { ...sent, stateless: true } : sent;
  }

  async #witness(options: ConversationOptions, pending: Pending[]): Promise<void> {
    if (pending.length === 0) return;
    const chat = this.#custody.conversation({ ...options, resumed: options.resumed || this.history.resumed });
    const { events, evidenceVersion = 0 } = await chat.witness(pending.map(({ event }) => this.#asSent(event)));
    for (const [i, { stored }] of pending.entries())
      Object.assign(stored, { event: events[i], namedId: events[i]?.id });
    this.#evidence.version = evidenceVersion;
    // An equal event was trimmed away before this process saw the history.
    const mistaken = pending.filter(({ fresh }, i) => fresh && events[i]?.repeat);
    if (mistaken.length === 0) return;
    const again = await chat.witness(mistaken.map(({ event }) => this.#asSent({ ...event, id: undefined })));
    for (const [i, { stored }] of mistaken.entries()) stored.event = again.events[i];
  }
}
