import { maskCommands } from "./mask-commands.js";
import { maskFields } from "./mask-fields.js";
import { maskPrefixedKeys } from "./mask-keys.js";
import { maskLabelled, maskProse } from "./mask-prose.js";
import { maskTables } from "./mask-tables.js";
import { MASK } from "./mask-values.js";

export { MASK };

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
  /(authorization\\{0,15}["']?[:=] ?\\{0,15}["']?(?:bearer |basic |token (?=\w{16}))|bearer (?=[\w.~+/-]{0,40}\d)(?=[\w.~+/-]{16}))[\w.~+/-]{4}[\w.~+/=-]*/gi;
const NAMES_A_SECRET = /pass|pwd|_pw|secret|key|token|bearer|authorization|\bpin\b/i;
const MAX_PASSES = 8;

function maskOnce(text: string): string {
  let masked = text.replace(SHAPES, MASK);
  if (masked.includes("://")) masked = masked.replace(URL_PASSWORD, `$1${MASK}`);
  if (NAMES_A_SECRET.test(masked))
    masked = maskTables(maskProse(maskFields(masked.replace(AUTHORIZATION, `$1${MASK}`))));
  return maskPrefixedKeys(maskCommands(maskLabelled(masked)));
}

/** Replaces credential-shaped values by `MASK`. Valid JSON stays valid, at every level of JSON in JSON. */
export function maskCredentials(text: string): string {
  let current = text;
  // Masking one key can lay bare the start of another that was glued to it.
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const masked = maskOnce(current);
    if (masked === current) break;
    current = masked;
  }
  return current;
}
