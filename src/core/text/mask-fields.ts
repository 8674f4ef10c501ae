import {
  closingQuote,
  endOf,
  endsString,
  MASK,
  maskEach,
  matchAt,
  PAGINATION,
  PLACEHOLDER,
  type Secret,
  SHELL_WORD,
  startOfValue,
  textBefore,
  UNLIKE_A_WORD,
} from "./mask-values.js";

const FIELD =
  /(pass(?:word|wd|phrase|code)?|pwd|_pw|secret(?:[_-]?(?:access[_-]?)?key)?|(?:api|private|account|access|client|encryption|master|signing|subscription)[_-]?key|token)(\\{0,15}["']|)([ \t]{0,8}[:=][ \t]{0,8})(\\{0,15}["']|)/gi;

const ALWAYS_SECRET = /^(?:pass.|secret|(?:api|private|account).?key)/i;
const WORD_START = /(?:^|[^A-Za-z]|\\[nrt])$/;
const CREDENTIAL_TOKEN = /(?:access|refresh|auth|session|api|(?:^|[^a-z]|\\[nrt])(?:bot|id))[_-]?$/i;
const HARMLESS_TOKEN = /(?:idempotency|client|request|cancel(?:lation)?|device|push|[be]os|pad|unk)[_-]?$/i;
const LOGIN =
  /(?:db|sql|pg|postgres|mongo|redis|smtp|mail|ftp|ssh|ldap|proxy|auth|admin|root|user|login|store|key|wifi)[_.-]?$/i;
const TICKET = /(?:boarding|day|season|free|first|second|single|multi|render|must|tests?)[_ -]$/i;

/**
 * `certain`: any value is a secret. `possible`: the name has other uses, as in `{"token":"USD"}`, so only a value
 * that is unlike a word or a number is.
 */
function judgeName(name: string, before: string, isEnv: boolean): "certain" | "possible" | "harmless" {
  if (ALWAYS_SECRET.test(name)) return "certain";
  if (/key$/i.test(name)) return "possible";
  if (/^token$/i.test(name)) {
    if (PAGINATION.test(before) || HARMLESS_TOKEN.test(before)) return "harmless";
    return CREDENTIAL_TOKEN.test(before) || (isEnv && WORD_START.test(before)) ? "certain" : "possible";
  }
  if (LOGIN.test(before)) return "certain";
  if (TICKET.test(before) || !(name.startsWith("_") || WORD_START.test(before))) return "harmless";
  return /^pwd$/i.test(name) || (isEnv && /_/.test(before.slice(-1) + name)) ? "certain" : "possible";
}

const JSON_NUMBER = /-?\d[\d.eE+-]*/y;
const BARE_VALUE = /[^\s"'`\\&;,<>)]*/y;
const CONNECTION_VALUE = /[^\s"'`\\;]*/y;
const QUOTED_VALUE = /[^"'\\\n]*/y;
/** `PWD` is also the shell's working folder. */
const FOLDER = /^(?:[/~.]|[A-Za-z]:|\$)/;
/** A number, a phrase, a path, code, or the address of a blockchain's token. */
const ORDINARY = /^[\d.%:-]*$|[\s([]|^[/~<]|^0x[\da-f]{40}$|^[a-z_]\w*\.[a-z_.]+$/i;
const LONG_LETTERS = /^(?:[a-z]{20}|(?:[a-z]{1,3}[A-Z]{1,3}){4})/;

const looksRandom = (value: string): boolean =>
  (UNLIKE_A_WORD.test(value) || LONG_LETTERS.test(value)) && !ORDINARY.test(value) && !PLACEHOLDER.test(value);

function secretOf(text: string, field: RegExpExecArray): Secret | null {
  const [, name = "", keyQuote = "", separator = "", quote = ""] = field;
  const start = endOf(field);
  const isEnv = name === name.toUpperCase() && separator === "=";
  const isPwd = /^pwd$/i.test(name);
  const before = textBefore(text, field.index, 40);
  const verdict = judgeName(name, before, isEnv);
  const bare = !isEnv ? BARE_VALUE : isPwd && !before.endsWith("_") ? CONNECTION_VALUE : SHELL_WORD;
  const value = startOfValue(quote === "" ? bare : QUOTED_VALUE, text, start);
  if (verdict === "harmless" || (verdict === "possible" && !looksRandom(value))) return null;
  if (isPwd && !LOGIN.test(before) && FOLDER.test(value)) return null;
  if (quote !== "") {
    const end = quote !== keyQuote && endsString(text, start) ? start : closingQuote(text, start, quote);
    return end > start ? { start, end } : null;
  }
  if (keyQuote !== "") {
    const { length } = matchAt(JSON_NUMBER, text, start);
    // With any other number of backslashes, some of them belong to the key.
    const isPlainQuote = Number.isInteger(Math.log2(keyQuote.length));
    return length > 0 && isPlainQuote ? { start, end: start + length, mask: keyQuote + MASK + keyQuote } : null;
  }
  // After a colon there may be prose, as in "I forgot my password: can you help".
  if (PLACEHOLDER.test(value) || (separator !== "=" && !UNLIKE_A_WORD.test(value))) return null;
  return { start, end: start + matchAt(bare, text, start).length };
}

/** Masks the values of fields such as `password` and `api_key`, in JSON, YAML, env, query or connection string form. */
export const maskFields = (text: string): string => maskEach(text, FIELD, (field) => secretOf(text, field));
