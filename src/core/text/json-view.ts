import { type Span, storable } from "./fold.js";

/**
 * A view is JSON made searchable: evenly spaced, numbers as witnessed, JSON inside strings set in place, and every
 * other string decoded and put between two of these delimiters, which no stored text holds.
 */
export const DELIMITER = "\0";

const MAX_JSON_IN_JSON = 8;
const JSON_ENDS = new Set(["{}", "[]", '""']);
const JSON_START = /^(?:\{\s*["}]|\[\s*[-\d"[\]{tfn]|")/;

/** Each costs an exception, so past this many strings that only look like JSON, the rest count as prose. */
const MAX_FALSE_STARTS = 1_000;

interface Tally {
  falseStarts: number;
}

function isJson(text: string, tally: Tally): boolean {
  if (!JSON_START.test(text) || !JSON_ENDS.has(`${text[0]}${text.at(-1)}`)) return false;
  if (tally.falseStarts >= MAX_FALSE_STARTS) return false;
  try {
    JSON.parse(text);
    return true;
  } catch {
    tally.falseStarts++;
    return false;
  }
}

function closingQuote(json: string, open: number): number {
  let at = open + 1;
  while (json[at] !== '"') at += json[at] === "\\" ? 2 : 1;
  return at;
}

/** The view of a JSON object, array or string, or null for any other text. */
export function jsonView(text: string): string | null {
  return viewOf(text, 0, { falseStarts: 0 });
}

function viewOf(text: string, depth: number, tally: Tally): string | null {
  const json = text.trim();
  if (depth > MAX_JSON_IN_JSON || !isJson(json, tally)) return null;
  const parts: string[] = [];
  for (let at = 0; at < json.length; ) {
    const open = json.indexOf('"', at);
    parts.push(respace(json.slice(at, open < 0 ? json.length : open)));
    if (open < 0) break;
    at = closingQuote(json, open) + 1;
    const raw = json.slice(open + 1, at - 1);
    const value = raw.includes("\\") ? storable(JSON.parse(`"${raw}"`) as string) : raw;
    parts.push(viewOfString(value, depth + 1, tally));
  }
  return parts.join("");
}

function viewOfString(value: string, depth: number, tally: Tally): string {
  // "[1]" and a saying in quotation marks are more likely prose than JSON.
  const inner = value.includes('"') && !/^\s*"/.test(value);
  return (inner ? viewOf(value, depth, tally) : null) ?? DELIMITER + value + DELIMITER;
}

/** A view in which every string stays a string, so that its structure is the result's own. */
export function flatView(text: string): string | null {
  return viewOf(text, MAX_JSON_IN_JSON, { falseStarts: 0 });
}

/** A flat view with the JSON inside its strings set in place. */
export function unflatten(flat: string): string {
  const tally = { falseStarts: 0 };
  return flat
    .split(DELIMITER)
    .map((piece: string, index: number): string => (index % 2 === 1 ? viewOfString(piece, 1, tally) : piece))
    .join("");
}

function respace(between: string): string {
  if (between === ":") return ": ";
  if (between === ",") return ", ";
  return between.replace(/\s+/g, "").replaceAll(",", ", ").replaceAll(":", ": ");
}

/** Part of a view, with quotation marks for delimiters. */
export function readable(part: string): string {
  return part.replaceAll(DELIMITER, '"');
}

/** Part of a view that splits no string, with its strings escaped again, so that none can pass for structure. */
export function asJson(part: string): string {
  return part
    .split(DELIMITER)
    .map((piece: string, index: number): string => (index % 2 === 1 ? JSON.stringify(piece) : piece))
    .join("");
}

/** An element of an array or a member of an object, key included. Without a key, `value` equals `start`. */
export interface Member {
  readonly start: number;
  readonly value: number;
  readonly end: number;
  readonly depth: number;
  readonly scalar: boolean;
}

/** Visits every member of a view, each after the members inside it. */
export function eachMember(view: string, visit: (member: Member) => void): void {
  const open: number[] = [];
  let key = -1;
  for (let at = 0; at < view.length; ) {
    const character = view[at] as string;
    const start = key < 0 ? at : key;
    let end = at + 1;
    if (character === "{" || character === "[") {
      open.push(start, at);
      key = -1;
    } else if (character === "}" || character === "]") {
      const value = open.pop() as number;
      visit({ start: open.pop() as number, value, end, depth: open.length / 2, scalar: false });
    } else if (!",: ".includes(character)) {
      if (character === DELIMITER) end = view.indexOf(DELIMITER, end) + 1;
      else while (end < view.length && !",]}".includes(view[end] as string)) end++;
      key = view[end] === ":" ? at : -1;
      if (key < 0) visit({ start, value: at, end, depth: open.length / 2, scalar: true });
    }
    at = end;
  }
}

/** A member as the text of its key and value. An element of an array has an empty `key`, and no `name`. */
export interface Child {
  key: string;
  name: string | undefined;
  value: string;
}

/** The members of the object or array that a flat view is, in order. */
export function childrenOf(view: string): Child[] {
  const children: Child[] = [];
  eachMember(view, ({ start, value, end, depth }: Member): void => {
    if (depth !== 1) return;
    const name = value === start ? undefined : view.slice(start + 1, value - 3);
    children.push({ key: view.slice(start, value), name, value: view.slice(value, end) });
  });
  return children;
}

/** The text of a value, if it is a string. */
export const stringIn = (value: string): string | undefined =>
  value.startsWith(DELIMITER) ? value.slice(1, -1) : undefined;

/** The inside of a member's value, if that is a string. */
export function stringOf(view: string, member: Member): Span | null {
  return view[member.value] === DELIMITER ? [member.value + 1, member.end - 1] : null;
}
