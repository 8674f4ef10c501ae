import { randomUUID } from "node:crypto";
import { withCustody } from "agent-custody/ai-sdk";
import { generateText, stepCountIs, tool } from "ai";
import * as z from "zod";
import { search } from "./search.mjs";

const INSTRUCTIONS =
  "You are a helpful assistant. Answer briefly, in plain text. What the user says about themselves is saved for you.";
const REPLY_TIMEOUT = 120_000;

const tools = {
  web_search: tool({
    description: "Search the web.",
    inputSchema: z.object({ query: z.string() }),
    execute: ({ query }) => search(query),
  }),
};

/** One user's chat, and their memories. */
export class Assistant {
  #custody;
  #model;
  #person;
  #lastTurn = Promise.resolve();

  constructor(custody, model, person) {
    this.#custody = custody;
    this.#model = model;
    this.#person = person;
    this.me = custody.user(person);
    this.newChat();
  }

  newChat() {
    this.chat = { id: randomUUID(), messages: [] };
  }

  /** Turns run one at a time, so that each sees the one before it. */
  send(text) {
    const { chat } = this;
    const turn = this.#lastTurn.then(() => this.#answer(chat, text));
    this.#lastTurn = turn.catch(() => {});
    return turn;
  }

  async #answer(chat, text) {
    const message = { role: "user", content: text };
    const conversation = { ...this.#person, id: chat.id };
    const settings = {
      model: this.#model,
      instructions: INSTRUCTIONS,
      messages: [...chat.messages, message],
      tools,
      stopWhen: stepCountIs(8),
      timeout: REPLY_TIMEOUT,
    };
    // This recalls memories into the request, witnesses the turn, and learns from it after the reply.
    const { responseMessages } = await generateText(withCustody(this.#custody, { conversation }, settings));
    chat.messages.push(message, ...responseMessages);
  }

  /** All that is kept about the user, whether or not it is recalled. */
  async memories() {
    const memories = [];
    let after;
    do {
      const page = await this.me.list({ status: "any", after });
      memories.push(...page.items);
      after = page.next;
    } while (after);
    return memories;
  }

  async forget(id) {
    const { heldIds } = await this.me.forget(id);
    // The model's notes that repeat it are now held. The page cannot list those, so they go too.
    const listed = new Set((await this.memories()).map((memory) => memory.id));
    for (const held of heldIds) if (!listed.has(held)) await this.me.forget(held);
    // The chat's history is ours to keep, and it may still hold the words.
    this.newChat();
  }
}
