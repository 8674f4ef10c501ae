import { linkedTo } from "../../agent/callers.js";
import { ConversationAdapter } from "../../agent/conversation-adapter.js";
import { ConversationCache } from "../../agent/conversation-cache.js";
import type { Shown } from "../../agent/history.js";
import { type AdapterOptions, checkOptions } from "../../agent/options.js";
import { Recorder } from "../../agent/recorder.js";
import type { Custody } from "../../api/custody.js";
import type { ActionOptions } from "../../api/operations.js";
import type { PrepareInput, TurnAnswer, TurnInput } from "../../api/turns.js";
import { messageOf } from "../../core/errors.js";
import type { Fields } from "../../core/objects.js";
import type { RequestSource, TurnFormat } from "../../integrations/formats/format.js";
import { FORMATS_OF_TURNS } from "../../integrations/formats/registry.js";
import { custodyOver } from "../../sdk/handle.js";
import type { Message } from "../../transcripts/message.js";
import { type Principal, requireScope } from "../authenticator.js";
import { HeldList } from "./held-list.js";
import { readTicket } from "./tickets.js";

/** For all tokens together. */
const CACHE_BYTES = 256_000_000;
/** ADK builds each agent a request of its own. */
const MOST_AGENTS = 32;

type CallInput = TurnInput & Partial<Pick<PrepareInput, "contents" | "documents">>;

/** What this server holds of one conversation, for one token. Any call can rebuild it. */
class HeldConversation {
  recorder: Recorder;
  /** The recorder read the history in a call that had no request, and so none of its documents. */
  #lacksDocuments = false;
  readonly #custody: Custody;
  readonly history = new HeldList();
  readonly #contents = new Map<string | undefined, HeldList>();
  /** Until a call's answer carries them. */
  readonly warnings: string[] = [];

  constructor(open: (onError: (error: unknown) => void) => Custody) {
    this.#custody = open((error) => this.warnings.push(messageOf(error)));
    this.recorder = new Recorder(this.#custody);
  }

  get weight(): number {
    return [this.recorder, this.history, ...this.#contents.values()].reduce((sum, { weight }) => sum + weight, 0);
  }

  /** Only a recorder that reads a message together with its documents knows that they lie in it. */
  beginCall({ history, documents }: CallInput): void {
    if (!documents) this.#lacksDocuments ||= history.after === undefined;
    if (!documents?.length || !this.#lacksDocuments) return;
    this.recorder = new Recorder(this.#custody);
    this.#lacksDocuments = false;
  }

  contentsOf(agent: string | undefined): HeldList {
    const list = this.#contents.get(agent) ?? new HeldList();
    if (!this.#contents.has(agent) && this.#contents.size === MOST_AGENTS) this.#contents.clear();
    this.#contents.set(agent, list);
    return list;
  }
}

/** One call's view of its conversation. */
export interface Turn {
  custody: Custody;
  adapter: ConversationAdapter;
  options: AdapterOptions;
  format: TurnFormat;
  source: RequestSource;
  /** The history, for a call that brings no new message of the user's. */
  shown: Shown;
  /** Names the request's contents, if the call had any. */
  contentsCursor: string | undefined;
  /** For a message that is outside the history. */
  decode(message: Fields): Message;
}

export function checkedOptions(given: TurnInput["options"]): AdapterOptions {
  const options = given as AdapterOptions;
  checkOptions(options, "options");
  return options;
}

/** Runs each call of a turn against the history that the call names, whatever this server has seen before. */
export class Turns {
  readonly #acting: ActionOptions;
  readonly #held = new ConversationCache<HeldConversation>(CACHE_BYTES);

  constructor({ operations, host }: ActionOptions) {
    this.#acting = { operations, host };
  }

  /** After an erasure, since any history may hold the erased text. */
  forget(): void {
    this.#held.clear();
  }

  custodyFor({ call }: Principal, onError?: (error: unknown) => void): Custody {
    return custodyOver(call, async () => {}, { ...this.#acting, onError });
  }

  async run<Result>(
    principal: Principal,
    input: CallInput,
    step: (turn: Turn) => Promise<Result>,
  ): Promise<(Result & TurnAnswer) | { historyNeeded: true; resent: boolean }> {
    requireScope(principal, input.conversation.scope);
    const { resent = false, agents, continues } = input;
    const options = checkedOptions(input.options);
    const format = FORMATS_OF_TURNS[input.format];
    const caller = input.caller === undefined ? undefined : readTicket(input.caller, "caller").caller;
    const conversation = linkedTo(caller, input.conversation);
    const { scope, user, id, agent } = conversation;
    const custody = this.custodyFor(principal);
    const key = JSON.stringify([principal.token.id, input.format, scope, user, id]);
    const held = this.#held.use(key, () => new HeldConversation((onError) => this.custodyFor(principal, onError)));
    try {
      const history = held.history.extend(input.history, format);
      const contents = input.contents && held.contentsOf(agent).extend(input.contents, format);
      if (!history || (input.contents && !contents)) return { historyNeeded: true, resent };
      held.beginCall(input);
      const source = { history, contents: contents?.messages, agent, agents };
      const result = await step({
        custody,
        adapter: new ConversationAdapter(custody, conversation, options, { recorder: held.recorder, resent }),
        options,
        format,
        source,
        shown: { ...format.history(source), continues, repeated: true },
        contentsCursor: contents?.cursor,
        decode: (message) => format.decode(format.accept?.(message) ?? message, agent),
      });
      return { ...result, history: history.cursor, warnings: held.warnings.splice(0) };
    } finally {
      this.#held.reweigh(key);
    }
  }
}
