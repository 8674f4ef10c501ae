import type { BaseMessage } from "@langchain/core/messages";
import {
  BaseStore,
  type GetOperation,
  type Item,
  type Operation,
  type OperationResults,
  type PutOperation,
  type SearchOperation,
} from "@langchain/langgraph";
import { ConversationAdapter } from "../../agent/conversation-adapter.js";
import { checkUser } from "../../agent/options.js";
import { type ConversationOptions, type Proposal, proposal } from "../../api/conversation.js";
import type { Custody } from "../../api/custody.js";
import type { Hit } from "../../api/memories.js";
import { jsonText } from "../../core/decode.js";
import { CustodyError } from "../../core/errors.js";
import { LIMITS } from "../../core/limits.js";
import { type Fields, isObject } from "../../core/objects.js";
import { decodeJson, fieldsOf } from "../../transcripts/values.js";
import { shownIn } from "./messages.js";
import { addressOf, keyOf, prefixOf } from "./store-keys.js";

/** A value in the shape of a proposal may be a quote. Any other is the model's own words, kept as JSON. */
function proposalFor(value: Fields): Proposal {
  const proposes = Object.keys(value).every((field) => field !== "key" && field in proposal.shape);
  if (proposes && typeof value.content === "string") return { ...value, content: value.content };
  return { content: jsonText(value, "The value", LIMITS.contentLength) };
}

function itemOf({ content, excerpt, at, unverified }: Hit, address: Pick<Item, "namespace" | "key">): Item {
  // A value that equals fields of a tool's result is kept as a quote of them, and its excerpt is that value.
  const decoded = decodeJson(excerpt);
  // The mark goes in the value, which is often all of an item that a model is shown.
  const value = { ...(isObject(decoded) ? decoded : { content }), ...(unverified && { unverified }) };
  return { ...address, value, createdAt: new Date(at), updatedAt: new Date(at) };
}

const seats = new WeakMap<object, { custody: Custody; conversation: ConversationOptions }>();

/** Whose store it is, if it is ours. LangGraph hands it on inside a batching wrapper. */
const seatOf = (store: unknown): ReturnType<typeof seats.get> => seats.get((fieldsOf(store).store ?? store) as object);

const isSame = (a: ConversationOptions, b: ConversationOptions): boolean =>
  a.id === b.id && a.scope === b.scope && a.user === b.user;

/** One store in an agent that serves many would give each of them the first one's memories and lineage. */
export function checkStore(store: unknown, { chat: { options } }: ConversationAdapter): void {
  const seat = seatOf(store);
  if (!seat || options.parent || isSame(seat.conversation, options)) return;
  const fix = "Make one for each run, with the run's id, scope and user, and pass it as the run's store.";
  throw new CustodyError("forbidden", `This CustodyStore was made for another conversation. ${fix}`);
}

/** A sub-agent inherits its caller's store, but its writes must be judged by what it has read itself. */
export function storeInPlaceOf(store: unknown, { chat: { options } }: ConversationAdapter): CustodyStore | undefined {
  const seat = seatOf(store);
  if (!seat || !options.parent) return undefined;
  const { user, ...rest } = options;
  return new CustodyStore(seat.custody, user === undefined ? rest : options);
}

/**
 * A LangGraph store for one conversation: a `put` goes through the gate, and a read is witnessed.
 * LangGraph calls `batch` from a loop of its own, so the conversation cannot come from the calling context.
 */
export class CustodyStore extends BaseStore {
  readonly #custody: Custody;
  readonly #conversation: ConversationOptions;
  #adapter: ConversationAdapter;

  constructor(custody: Custody, conversation: ConversationOptions) {
    super();
    checkUser(conversation);
    this.#custody = custody;
    this.#conversation = conversation;
    this.#adapter = new ConversationAdapter(custody, conversation, {});
    seats.set(this, { custody, conversation });
  }

  /** For a hand-built graph, which has no middleware: hand over the messages before each write. */
  witness(messages: readonly BaseMessage[]): Promise<void> {
    this.#adapter = ConversationAdapter.forAgent(this.#custody, this.#conversation, {});
    return this.#adapter.seeUnedited(shownIn(messages));
  }

  override async batch<Operations extends Operation[]>(operations: Operations): Promise<OperationResults<Operations>> {
    const results: unknown[] = [];
    // One refusal fails the whole batch, but it must not keep a good write from being tried.
    const failures: unknown[] = [];
    for (const operation of operations) results.push(await this.#run(operation).catch((error) => failures.push(error)));
    if (failures.length > 0) throw failures[0];
    return results as OperationResults<Operations>;
  }

  async #run(operation: Operation): Promise<unknown> {
    if ("namespacePrefix" in operation) return this.#search(operation);
    if ("value" in operation) return this.#put(operation);
    if ("key" in operation) return this.#get(operation);
    throw new CustodyError("invalid-input", "CustodyStore does not list namespaces. Use search, or custody.list.");
  }

  async #put({ namespace, key, value }: PutOperation): Promise<void> {
    if (value === null) {
      throw new CustodyError("forbidden", "An agent cannot delete a memory. Put a new value, or use custody.erase.");
    }
    if (!this.#adapter.warm) {
      const fix = "Add custodyMiddleware for the same conversation, or call store.witness(messages) first.";
      throw new CustodyError("forbidden", `Not saved: this conversation's history has not been witnessed. ${fix}`);
    }
    const decision = await this.#adapter.chat.remember({ ...proposalFor(value), key: keyOf(namespace, key) });
    if (decision.verdict !== "ALLOW") throw new CustodyError("forbidden", decision.reason, { cause: decision });
  }

  async #get({ namespace, key }: GetOperation): Promise<Item | null> {
    const [hit] = await this.#adapter.chat.recall("", { key: keyOf(namespace, key), limit: 1 });
    return hit ? itemOf(hit, { namespace, key }) : null;
  }

  async #search({ namespacePrefix, query = "", filter, limit = 10, offset = 0 }: SearchOperation): Promise<Item[]> {
    if (Object.keys(filter ?? {}).length > 0) {
      throw new CustodyError("invalid-input", "CustodyStore does not filter by field. Search by namespace and query.");
    }
    const everywhere = namespacePrefix.length === 0 && query.trim() !== "";
    const keyPrefix = everywhere ? undefined : prefixOf(namespacePrefix);
    const hits = await this.#adapter.chat.recall(query, { keyPrefix, limit: offset + limit });
    return hits
      .filter(({ outdated }) => !outdated)
      .slice(offset, offset + limit)
      .map((hit) => itemOf(hit, addressOf(hit.key ?? hit.id, namespacePrefix)));
  }
}
