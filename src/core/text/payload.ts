import { type Child, childrenOf, flatView, stringIn } from "./json-view.js";

/** The JSON that a tool itself returned, without what a framework put around it. */
export interface Payload {
  /** A flat view of an object or array. */
  view: string;
  /** Whether the result also holds text that is no copy of it, as an MCP result may. */
  hasMore: boolean;
}

const DEEPEST_WRAPPER = 6;
const OPENS_WITH_BLOCK = /^\[\{\0(?:type|text)\0/;
const EMPTY = new Set(["[]", "null", "false", "\0\0"]);

/** A list comes from many MCP servers as a text block for each element, and those are joined by blank lines. */
function viewOfBlocks(text: string): string | null {
  const views: string[] = [];
  for (const block of text.trim().split(/(?<=\})\n\n(?=\{)/)) {
    const view = flatView(block);
    if (!view?.startsWith("{")) return null;
    views.push(view);
  }
  return `[${views.join(", ")}]`;
}

const viewOfText = (text: string): string | null => flatView(text) ?? viewOfBlocks(text);

/** The members of an object that has each key once, and no keys but these. */
function membersAmong(view: string, names: readonly string[]): Map<string | undefined, string> | undefined {
  if (!view.startsWith("{")) return undefined;
  const children = childrenOf(view);
  const members = new Map(children.map(({ name, value }) => [name, value]));
  const fits = members.size === children.length && children.every(({ name }) => names.includes(name as string));
  return fits ? members : undefined;
}

function textOfBlock({ value }: Child): string | undefined {
  const members = membersAmong(value, ["type", "text"]);
  return stringIn(members?.get("type") ?? "") === "text" ? stringIn(members?.get("text") ?? "") : undefined;
}

/** The text of an array of text blocks. */
function textOfBlocks(view: string): string | undefined {
  const texts = OPENS_WITH_BLOCK.test(view) ? childrenOf(view).map(textOfBlock) : [undefined];
  return texts.includes(undefined) ? undefined : texts.join("\n\n");
}

class Unwrapper {
  /** The keys that the rule expects at the top of the result, or of its elements. Those are never a wrapper's. */
  readonly #ownKeys: ReadonlySet<string>;

  constructor(ownKeys: ReadonlySet<string>) {
    this.#ownKeys = ownKeys;
  }

  unwrap(view: string | null, depth: number): Payload | undefined {
    if (view === null || depth > DEEPEST_WRAPPER) return undefined;
    const mayBeBlocks = !this.#ownKeys.has("type") && !this.#ownKeys.has("text");
    const text = stringIn(view) ?? (mayBeBlocks ? textOfBlocks(view) : undefined);
    if (text !== undefined) return this.unwrap(viewOfText(text), depth + 1);
    if (!/^[[{]/.test(view)) return undefined;
    const members = membersAmong(view, ["result", "results", "content", "structuredContent", "isError"]);
    const isOwn = !members || [...members.keys()].some((name) => this.#ownKeys.has(name as string));
    return (isOwn ? undefined : this.#inside(members, depth + 1)) ?? { view, hasMore: false };
  }

  /** ADK and FastMCP put what is no object under `result`, or an array under `results`. The rest is MCP's. */
  #inside(members: ReadonlyMap<string | undefined, string>, depth: number): Payload | undefined {
    const results = members.get("results");
    const only = members.get("result") ?? (results?.startsWith("[") ? results : undefined);
    if (only !== undefined) return members.size === 1 ? this.unwrap(only, depth) : undefined;
    if (results !== undefined || !EMPTY.has(members.get("isError") ?? "false")) return undefined;
    const content = members.get("content") ?? "[]";
    const structured = members.get("structuredContent");
    if (structured === undefined) return textOfBlocks(content) === undefined ? undefined : this.unwrap(content, depth);
    const payload = this.unwrap(structured, depth);
    if (!payload || EMPTY.has(content)) return payload;
    const copy = this.unwrap(content, depth);
    const isCopy = copy?.hasMore === false && [copy.view, `[${copy.view}]`].includes(payload.view);
    return isCopy ? payload : { ...payload, hasMore: true };
  }
}

/** Undefined unless the result is a JSON object or array. Only a wrapper around the whole of it is taken off. */
export const payloadOf = (text: string, ownKeys: ReadonlySet<string> = new Set()): Payload | undefined =>
  new Unwrapper(ownKeys).unwrap(viewOfText(text), 0);
