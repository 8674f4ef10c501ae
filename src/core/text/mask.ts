export const MASK = "[masked]";

// `x{20}x*` instead of `x{20,}`: V8 keeps a backtracking entry per character of the latter, and runs out on megabytes.
function atLeast(count: number, characters: string): string {
  return `[${characters}]{${count}}[${characters}]*`;
}

/** A word starts after a JSON escape too, but never inside one: masking the "n" of "\n" would break the JSON. */
function word(prefix: string, rest: string, joined: string = "A-Za-z0-9"): string {
  const start = String.raw`(?:^|[^${joined}\\]|\\[nrtbf]|\\u[0-9a-fA-F]{4}|%[0-9A-F]{2}|\\(?![nrtbfu]))`;
  return `${prefix}(?<=${start}${prefix})${rest}`;
}

const ALNUM = "A-Za-z0-9";
const URL_SAFE = String.raw`\w\-`;
const BASE64 = "A-Za-z0-9+/=";
// Keeps names such as "sk-learn-compatible-estimators" readable.
const RANDOM = String.raw`(?=[\w-]{0,40}(?:[A-Z]|\d[a-z]+\d))`;
const PEM_LABEL = "[A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----";

const SHAPES = new RegExp(
  [
    word("sk-", RANDOM + atLeast(20, URL_SAFE)),
    word("[sr]k_(?:live|test)_", atLeast(16, ALNUM)),
    word("(?:gh[pousr]|hf|gsk|npm|whsec|shpat|shpss|dop_v1|lin_api|ntn|sbp)_", atLeast(30, ALNUM)),
    word("(?:github_pat_|glpat-|GOCSPX-|pypi-AgE|ya29\\.|hvs\\.)", atLeast(20, URL_SAFE)),
    word("(?:xai|pplx)-", atLeast(40, ALNUM)),
    word("(?:xox[abeprs]|xapp)-", `\\d${atLeast(10, URL_SAFE)}`),
    word("A[KS]IA", `[A-Z0-9]{16}(?![${ALNUM}])`),
    word("AIza", atLeast(35, URL_SAFE)),
    word("SG\\.", String.raw`[\w-]{22}\.${atLeast(43, URL_SAFE)}`),
    word("custody_", String.raw`[\w-]{43}(?![\w-])`),
    word(
      "eyJ",
      String.raw`${atLeast(8, URL_SAFE)}\.${atLeast(2, URL_SAFE)}\.[\w-]*(?:\.[\w-]{16}[\w-]*){0,2}`,
      URL_SAFE,
    ),
    String.raw`PRIVATE\+KEY\+[^\s+"\\]{1,512}\+[0-9a-f]{8}\+${atLeast(40, BASE64)}`,
    `-----BEGIN ${PEM_LABEL}(?:[^"-]|-(?!----)){0,16384}-----END ${PEM_LABEL}`,
    // A key whose end was cut off.
    String.raw`-----BEGIN ${PEM_LABEL}(?:(?:\s|\\{1,8}[nr]){1,32}${atLeast(16, BASE64)}){1,256}`,
  ].join("|"),
  "g",
);

const URL_PASSWORD = /(:\/\/[^\s:/?#"\\[]{0,128}:)[^\s/?#"\\]{1,256}(?=@)/g;
const AUTHORIZATION =
  /(authorization\\{0,15}["']?[:=] ?\\{0,15}["']?(?:bearer|basic|token) |bearer (?=[\w.~+/-]{0,40}\d)(?=[\w.~+/-]{16}))[\w.~+/-]{4}[\w.~+/=-]*/gi;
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
  /^(?:$|[=>{]|\$[{(A-Z]|(?:true|false|null|none|undefined)$|(?:process\.env|os\.environ|os\.getenv)\b)/i;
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
  const value = matchAt(isEnv ? ENV_VALUE : BARE_VALUE, text, from);
  if (PLACEHOLDER.test(value)) return null;
  // After a colon there may be prose, as in "I forgot my password: can you help".
  return separator === "=" || UNLIKE_A_WORD.test(value.slice(0, 64)) ? { length: value.length, mask: MASK } : null;
}

function maskFields(text: string): string {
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

/** Replaces credential-shaped values by `MASK`. Valid JSON stays valid, at every level of JSON in JSON. */
export function maskCredentials(text: string): string {
  return maskFields(text.replace(SHAPES, MASK).replace(URL_PASSWORD, `$1${MASK}`).replace(AUTHORIZATION, `$1${MASK}`));
}
