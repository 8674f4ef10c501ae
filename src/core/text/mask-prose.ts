import {
  endOf,
  maskEach,
  matchAt,
  PLACEHOLDER,
  quotedAt,
  type Secret,
  startOfValue,
  UNLIKE_A_WORD,
} from "./mask-values.js";
import { STOP_WORDS } from "./stop-words.js";

export const NOUN = "pass(?:word|phrase|code)|(?:api|secret|access) (?:key|token)|pin(?: code| number)?";
const HAS_NOUN = new RegExp(`(?:${NOUN})\\b`, "i");
const OWNER = String.raw`(?: (?:for|of|on|to)(?: [^\s"\\]{1,64}){1,3}?)?`;
const STATEMENT = new RegExp(
  String.raw`(?:\b|(?<=\\[nt]))(?:(?:${NOUN})(?:${OWNER} (?:is|was)|['’]s)(?: now| still| (?:set|changed|reset) to)?:?` +
    String.raw`|(?<=(?:chang(?:e|ed)|set|updated?) (?:\w{1,12} ){0,2})pass(?:word|phrase|code) to) {1,4}[\x60“‘]?`,
  "gi",
);

/** A word, without the punctuation that ends its clause. */
const WORD = /[^\s"'`\\”’]*[^\s"'`\\”’.,;:?)]/y;
const CLAUSE_END = /[`”’]|[.,;:)]*(?:["\n]|\\+["n]|$)|[.,;](?= )| and /y;
/** A digit, a symbol or a capital, where no word has one. */
const UNUSUAL = /\d|[!@#$%^&*+=_~].|[a-z][A-Z]/;
/** Such as "12-character", "2FA" and "90d". */
export const MEASURE = /^\d{1,3}(?:[-+]\S*|[a-zA-Z]{1,3})?$/;
/** Such as "3600 seconds" and "2048-bit". */
const QUANTITY =
  /\d[\d,.]{0,8}(?: (?:ms|(?:(?:milli)?second|sec|minute|min|hour|day|bit|byte|character|char|digit)s)|-(?:bit|byte|character))\b/iy;
/** The name of a variable that holds the secret, or of its encoding. */
const NAME = /^[A-Z]+(?:_[A-Z]+)+$|-(?:encoded|encrypted|hashed)$/;
/** What people say of a password, besides the words with these endings. */
const DESCRIPTION = /(?:ed|ing|ble|ive|ly|less|ful|ous|ary|ory|ent|al)$|-/;
const DESCRIPTIONS: ReadonlySet<string> = new Set(
  `wrong right correct incorrect valid invalid weak strong short long old new bad good fine okay great safe unsafe
  secure insecure secret private public empty blank null none unset set reset lost gone stolen forgotten broken known
  unknown hidden shown given written kept sent simple easy hard complex tricky unique random common default ready
  case plaintext clear important numeric alphanumeric longer shorter stronger weaker better worse enough somewhere
  elsewhere something anything nothing inside due today tomorrow yesterday stuck`.split(/\s+/),
);

function mayBePassword(word: string): boolean {
  const lower = word.toLowerCase().replace(/!+$/, "");
  return !STOP_WORDS.has(lower) && !DESCRIPTIONS.has(lower) && !DESCRIPTION.test(lower);
}

const endsClause = (text: string, at: number): boolean => at === text.length || matchAt(CLAUSE_END, text, at) !== "";

/** The value at `start`, which a sentence gives for `noun`. A plain word counts only if the value ends with it. */
function secretAt(text: string, start: number, noun: string, endsValue = endsClause): Secret | null {
  const isPassword = /^pass/i.test(noun);
  const isPin = /^pin/i.test(noun);
  const quoted = quotedAt(text, start);
  if (quoted !== undefined && !isPin) return quoted;
  const word = startOfValue(WORD, text, start);
  if (word.length < 4 || PLACEHOLDER.test(word) || /^[<[(*]/.test(word) || MEASURE.test(word)) return null;
  if (matchAt(QUANTITY, text, start) !== "" || (!isPassword && NAME.test(word))) return null;
  const isSecret = isPin
    ? /^\d{4,8}$/.test(word)
    : UNUSUAL.test(word) || (isPassword && mayBePassword(word) && endsValue(text, start + word.length));
  return isSecret ? { start, end: start + matchAt(WORD, text, start).length } : null;
}

const VALUE = String.raw`(?:[^\s"'\\]{1,128}|\\{0,15}["'][^"'\\\n]{1,128}\\{0,15}["'])`;
/** The noun must end its phrase, or "use Bitwarden as your password manager" would count. */
const INSTRUCTION = new RegExp(
  String.raw`(?:\b|(?<=\\[nt]))(?:us(?:e|ed|ing)|try|enter|type|set|with) [\x60“‘]?` +
    String.raw`(?=${VALUE} as (?:(?:the|my|your|our|his|her|its|their) (?:[\w-]{1,16} )?)?(${NOUN})` +
    String.raw`(?![\w-]| (?!(?:for|to|on|in|at|of|and|but|or|if|when|until|from|with|instead|now|please)\b)\w))`,
  "gi",
);

/** Masks what an English sentence gives as a password, a key or a PIN: "my password is X", "use X as the password". */
export function maskProse(text: string): string {
  if (!HAS_NOUN.test(text)) return text;
  const rest = maskEach(text, STATEMENT, (match) => secretAt(text, endOf(match), match[0]));
  return maskEach(rest, INSTRUCTION, (match) => secretAt(rest, endOf(match), match[1] as string, () => true));
}

const IN_OTHER_LANGUAGES =
  "passwort|kennwort|contraseña|mot de passe|senha|wachtwoord|hasło|lösenord|пароль|şifrem?|密码|密碼|パスワード|비밀번호";
const COPULA = " (?:ist|lautet|es|est|é|is|är|to|это|[—–-])|[是为為は는]";
const LABEL = new RegExp(
  [
    `(?:${IN_OTHER_LANGUAGES})(?:${COPULA})? ?[:：=]? {0,4}`,
    // In Markdown's bold, as an XML tag, or for short.
    String.raw`password(?::\*\*|\*\*:|>) {0,4}`,
    String.raw`\bpw: {0,4}`,
  ].join("|"),
  "giu",
);
/** A password that is typed into a text without spaces ends where that text's script goes on. */
const ASCII_WORD = /[\w!@#$%^&*+=~.-]*[\w!@#$%^&*+=~]/y;

function labelledSecret(text: string, label: RegExpExecArray): Secret | null {
  const start = endOf(label);
  const word = startOfValue(ASCII_WORD, text, start);
  const isSecret = UNLIKE_A_WORD.test(word) && /^\w/.test(word) && !MEASURE.test(word) && !PLACEHOLDER.test(word);
  return isSecret ? { start, end: start + matchAt(ASCII_WORD, text, start).length } : null;
}

/** Masks a password after other labels. Their adjectives are not known, so only what is unlike any word counts. */
export const maskLabelled = (text: string): string => maskEach(text, LABEL, (label) => labelledSecret(text, label));
