export const MASK = "[masked]";

/** A part of a text that holds a secret, and what replaces it if that is not `MASK`. */
export interface Secret {
  start: number;
  end: number;
  mask?: string;
}

/** Replaces the secret, if there is one, that each match of a global pattern introduces. */
export function maskEach(text: string, lead: RegExp, secretOf: (match: RegExpExecArray) => Secret | null): string {
  let masked = "";
  let copied = 0;
  lead.lastIndex = 0;
  for (let match = lead.exec(text); match !== null; match = lead.exec(text)) {
    const secret = secretOf(match);
    if (secret === null) continue;
    masked += text.slice(copied, secret.start) + (secret.mask ?? MASK);
    copied = lead.lastIndex = secret.end;
  }
  return masked + text.slice(copied);
}

export const endOf = (match: RegExpExecArray): number => match.index + match[0].length;

export const textBefore = (text: string, at: number, length: number): string =>
  text.slice(Math.max(0, at - length), at);

export function matchAt(pattern: RegExp, text: string, at: number): string {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0] ?? "";
}

/** Only a value's start is judged, or a long run of values that hold no secret would take quadratic time. */
export const startOfValue = (pattern: RegExp, text: string, at: number): string =>
  matchAt(pattern, text.slice(at, at + 64), 0);

/** Where a string closes that `quote` opened. Each level of JSON in JSON doubles the backslashes and adds one. */
export function closingQuote(text: string, from: number, quote: string): number {
  const level = quote.length - 1;
  let slashes = 0;
  for (let at = from; at < text.length; at++) {
    const character = text[at];
    if (character === "\n") return at - slashes;
    if (quote.endsWith("'")) {
      if (character === "'" || character === '"') return at - slashes;
    } else if (character === '"' && slashes % (2 * level + 2) !== 2 * level + 1) {
      return at - Math.min(slashes, level === 0 ? 0 : slashes % (level + 1));
    }
    slashes = character === "\\" ? slashes + 1 : 0;
  }
  return text.length;
}

const AFTER_STRING = /(?:\s|\\{1,8}[nrt]){0,64}(?:[,:}\]]|$)|\s{64}|\\{0,15}"/y;

/** In `["password: ", "x"]` the first quotation mark after the colon ends a string, and opens no value. */
export const endsString = (text: string, afterQuote: number): boolean => matchAt(AFTER_STRING, text, afterQuote) !== "";

const QUOTE = /\\{0,15}["']/y;

/** The quoted value that starts here. `undefined` if there is no quotation mark, and `null` if it opens no value. */
export function quotedAt(text: string, at: number): Secret | null | undefined {
  const quote = matchAt(QUOTE, text, at);
  if (quote === "") return undefined;
  const start = at + quote.length;
  const end = endsString(text, start) ? start : closingQuote(text, start, quote);
  return end > start ? { start, end } : null;
}

/** A word of a shell or an env file. */
export const SHELL_WORD = /[^\s"'`\\]*/y;

/** Nothing, a variable, or a constant of some language. */
export const PLACEHOLDER =
  /^(?:$|[=>{]|\$[{(]|\$[A-Z_]+$|(?:[Tt]rue|[Ff]alse|null|None|undefined)$|(?:process\.env|os\.environ|os\.getenv)\b)/;

export const UNLIKE_A_WORD = /^(?=.{6})(?:.*\d|.*[!@#$%^*+=].)/;

/** What comes just before a token that marks a place in a list, and grants nothing. */
export const PAGINATION =
  /(?:pag(?:e|ing|ination)|next|prev(?:ious)?|continu(?:e|ation)|cursor|sync|delta|resum(?:e|ption)|scroll|start(?:ing)?)[\W_]{0,24}(?:token[\W_]{0,24})?$/i;
