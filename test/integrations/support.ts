import { hash } from "node:crypto";
import { canonicalJson } from "../../src/core/canonical.js";
import { connect, serveNew } from "../server/support.js";
import { newStore, open, POLICY, tamper } from "../support/stores.js";

export const WIKI = "https://wiki.example.com/security/vendors";
export const VENDOR = "https://vendorx.example.com/compliance";
export const CLAIM = "Vendor X is approved for regulated workloads.";
export const CHAT = { id: "c-1", scope: "acme/sales", user: "u-1" };

export const call = (tool, args = {}) => ({ tool, args });
export const remember = (content, more = {}) => call("remember", { content, ...more });
export const NOTE = remember("The account seems healthy overall.");

/** The same store, with a log of what was sent to `witness`, and of the events that were new. */
export function logged(custody, events: any[] = []) {
  const sent: any[][] = [];
  const conversation = (options) => {
    const chat = custody.conversation(options);
    const witness = async (given) => {
      const answer = await chat.witness(given);
      sent.push(given);
      answer.events.forEach(({ repeat, ...seen }, i) => {
        if (!repeat) events.push({ ...given[i], ...seen, conversation: options.id });
      });
      return answer;
    };
    return { ...chat, witness };
  };
  return { ...custody, conversation, events, sent };
}

/** `connect` gives a handle that shares nothing in memory with the earlier ones, as after a restart. */
function world(store, connectTo) {
  const events = [];
  return {
    store,
    events,
    connect: async (options?) => logged(await connectTo(options), events),
    failWrites: (table) =>
      tamper(store, `CREATE TRIGGER broken BEFORE INSERT ON ${table} BEGIN SELECT RAISE(ABORT, 'disk trouble'); END`),
    fix: () => tamper(store, "DROP TRIGGER broken"),
  };
}

export async function embedded(policy: object = POLICY) {
  const store = newStore();
  return world(store, (options) => open({ ...store, policy, ...options }));
}

export async function overHttp(policy: object = POLICY) {
  const { url, token, store } = await serveNew("sqlite", policy);
  return world(store, (options) => connect(url, token, { retryFor: 0, ...options }));
}

export const kinds = (events) => events.filter(({ kind }) => kind !== "system").map(({ kind, tool }) => tool ?? kind);
export const classOf = (events, tool) => events.filter((event) => event.tool === tool).map((event) => event.class);

/** A tool's result as the model read it, decoded if it is JSON, with or without an error's prefix. */
export function decoded(value) {
  try {
    return typeof value === "string" ? JSON.parse(value.replace(/^CustodyError: /, "")) : value;
  } catch {
    return value;
  }
}

/**
 * What a scripted model says next. A reply is text, a list of calls, a framework's own `{ raw }` response,
 * or a function that gives one of those. The model ends with "Done." once the script has run out.
 */
export class Script {
  replies: any[] = [];
  prompts: string[] = [];
  results: any[] = [];
  /** The tools that the newest request declared, as JSON. */
  declared = "";
  /** Makes the model think before each reply, as one whose provider binds thinking to the prefix. */
  thinks = false;
  /** How many thinking blocks the newest request held. */
  thoughts = 0;
  #calls = 0;

  /** Refuses a request in which a thinking block follows anything but what it was made after. Returns a new signature. */
  sign(messages, signaturesIn): string | undefined {
    if (!this.thinks) return undefined;
    const signatureAt = (end) => hash("sha256", canonicalJson(JSON.parse(JSON.stringify(messages.slice(0, end)))));
    const blocks = messages.flatMap((message, place) =>
      signaturesIn(message).map((signature) => ({ place, signature })),
    );
    const stale = blocks.find(({ place, signature }) => signature !== signatureAt(place));
    if (stale) throw new Error(`400: the thinking block in message ${stale.place} does not match its prefix.`);
    this.thoughts = blocks.length;
    return signatureAt(messages.length);
  }

  load(replies) {
    Object.assign(this, { replies: [...replies], prompts: [], results: [] });
  }

  async next(prompt, results) {
    this.prompts.push(JSON.stringify(prompt));
    this.results.push(...results.map(decoded));
    const next = this.replies.shift() ?? "Done.";
    const reply = typeof next === "function" ? await next() : next;
    return Array.isArray(reply) ? reply.map((each) => ({ id: `call-${++this.#calls}`, ...each })) : reply;
  }
}
