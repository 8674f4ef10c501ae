export const MASK = "[masked]";

const FIELD =
  /(pass(?:word|wd|phrase)|secret(?:[_-]?(?:access[_-]?)?key)?|(?:api|private|account)[_-]?key|(?:access|refresh|auth|session|api|bot|id)[_-]?token|_token)(\\{0,15}["']|)([ \t]{0,8}[:=][ \t]{0,8})(\\{0,15}["']|)/gi;

/** Where a string closes that `quote` opened. Each level of JSON in JSON doubles the backslashes and adds one. */
function closingQuote(text: string, from: number, quote: string): number {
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

function matchAt(pattern: RegExp, text: string, at: number): string {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0] ?? "";
}

const AFTER_STRING = /(?:\s|\\{1,8}[nrt]){0,64}(?:[,:}\]]|$)|\s{64}|\\{0,15}"/y;
const JSON_NUMBER = /-?\d[\d.eE+-]*/y;
const ENV_VALUE = /[^\s"'`\\]*/y;
const BARE_VALUE = /[^\s"'`\\&;,<>)]*/y;
const PLACEHOLDER =
  /^(?:$|[=>{]|\$[{(]|\$[A-Z_]+$|(?:[Tt]rue|[Ff]alse|null|None|undefined)$|(?:process\.env|os\.environ|os\.getenv)\b)/;
const UNLIKE_A_WORD = /^(?=.{6})(?:.*\d|.*[!@#$%^*+=].)/;

/** How long the value of a secret field is and what replaces it, or null where it holds no secret. */
function secretValue(text: string, field: RegExpExecArray): { length: number; mask: string } | null {
  const [head, name = "", keyQuote = "", separator = "", quote = ""] = field;
  const from = field.index + head.length;
  const isEnv = name === name.toUpperCase() && separator === "=";
  const before = text.slice(Math.max(0, field.index - 12), field.index);
  if (name[0] === "_" && (!isEnv || /(?:PAGE|NEXT|CONTINUATION)$/.test(before))) return null;
  if (/^(?:id|bot)/.test(name) && /(?<!\\)[a-z]$/.test(before)) return null;
  if (quote !== "") {
    // In `["password: ", "x"]` the quotation mark ends a string.
    if (quote !== keyQuote && matchAt(AFTER_STRING, text, from) !== "") return null;
    const length = closingQuote(text, from, quote) - from;
    return length > 0 ? { length, mask: MASK } : null;
  }
  if (keyQuote !== "") {
    const { length } = matchAt(JSON_NUMBER, text, from);
    return length > 0 ? { length, mask: keyQuote + MASK + keyQuote } : null;
  }
  const pattern = isEnv ? ENV_VALUE : BARE_VALUE;
  // Only the start is judged, or a long run of fields that hold no secret would take quadratic time.
  const start = matchAt(pattern, text.slice(from, from + 64), 0);
  // After a colon there may be prose, as in "I forgot my password: can you help".
  if (PLACEHOLDER.test(start) || (separator !== "=" && !UNLIKE_A_WORD.test(start))) return null;
  return { length: matchAt(pattern, text, from).length, mask: MASK };
}

/** Masks the values of fields such as `password` and `api_key`, in JSON, YAML, env or query form. */
export function maskFields(text: string): string {
  let masked = "";
  let copied = 0;
  FIELD.lastIndex = 0;
  for (let field = FIELD.exec(text); field !== null; field = FIELD.exec(text)) {
    const value = secretValue(text, field);
    if (value === null) continue;
    masked += text.slice(copied, FIELD.lastIndex) + value.mask;
    copied = FIELD.lastIndex + value.length;
    FIELD.lastIndex = copied;
  }
  return masked + text.slice(copied);
}
