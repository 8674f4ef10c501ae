import { maskEach, PAGINATION, type Secret, textBefore } from "./mask-values.js";

const LONG_TAIL = /[_-][\w-]{24}/;
/** A short prefix in one letter case, perhaps in parts as in `acme_live_`, and then the rest of a long word. */
const PREFIXED =
  /(?:(?<![\w\\/+-])|(?<=\\[nrtbf]|\\u[\da-fA-F]{4}))((?:(?:[a-z][a-z\d]{1,11}|[A-Z][A-Z\d]{1,11})[_-]){1,3})([\w-]{24,256})(?![\w-])/g;
const SAYS_KEY = /(?:^|[_-])(?:sk|key|api|apikey|secret|token|pat|live|prod)[_-]/i;
/** Prefixes of ids, digests and keys that are meant to be public. */
const SAYS_ID =
  /^(?:sha\d|md5|pk|pub|id|cs|cur(?:sor)?|page|next|ord(?:er)?|txn?|inv|req|msg|resp|call|tool|srvtoolu|chatcmpl|run|evt|file|doc|user|org|trace)/i;
const NAMES_AN_ID = /(?:[^a-z]id|[a-z]Id|ID|[Ee][Tt]ag|[Hh]ash|[Dd]igest|[Nn]once|[Ss]ignature|[Nn]umber)s?\W{1,24}$/;
const HEX = /^[\da-f]{32,}$/i;
const SHORTEST_UNNAMED = 30;

/** In a name such as `getUserAccountSettings2FA`, most letters lie in runs of lower case. In random text few do. */
function isRandom(body: string): boolean {
  const inWords = body.length - body.replace(/[a-z]{4,}/g, "").length;
  return /[a-z]/.test(body) && /(?:[A-Z][^A-Z]*){3}/.test(body) && inWords < body.length / 2;
}

function secretOf(text: string, match: RegExpExecArray): Secret | null {
  const [key, prefix = "", body = ""] = match;
  const before = textBefore(text, match.index, 40);
  if (SAYS_ID.test(prefix) || PAGINATION.test(before) || NAMES_AN_ID.test(before)) return null;
  const isKey = SAYS_KEY.test(prefix)
    ? isRandom(body) || HEX.test(body)
    : body.length >= SHORTEST_UNNAMED && isRandom(body) && /[A-Za-z]\d+[A-Za-z]/.test(body);
  return isKey ? { start: match.index, end: match.index + key.length } : null;
}

/** Masks the keys of vendors that no list names: a prefix, and a long random tail. */
export const maskPrefixedKeys = (text: string): string =>
  LONG_TAIL.test(text) ? maskEach(text, PREFIXED, (match) => secretOf(text, match)) : text;
