import { LRUCache } from "lru-cache";
import { stemmer } from "stemmer";
import { isAscii, normalizeVisible } from "./fold.js";
import { HAN_FUNCTION_WORDS, STOP_WORDS } from "./stop-words.js";
import { SPACELESS } from "./words.js";

// A token is a word, or words that punctuation joins into an identifier. Every repeat is bounded, for hostile input.
const ASCII_TOKEN = /[A-Za-z0-9]{1,64}(?:[_.@'-][A-Za-z0-9]{1,64}){0,15}/g;
const UNSPACED = String.raw`${SPACELESS}\p{sc=Hangul}`;
const WORD = String.raw`(?:(?![${UNSPACED}])[\p{L}\p{N}\p{M}]){1,64}`;
const TOKEN = new RegExp(
  String.raw`((?:(?=[\p{L}\p{N}\p{M}])[${UNSPACED}]){1,4096})|${WORD}(?:[_.@'-]${WORD}){0,15}`,
  "gu",
);
const HAN = /\p{sc=Han}/u;
const HANGUL = /\p{sc=Hangul}/u;
const KANA = /\p{sc=Hiragana}/u;

const ESCAPE = /(\b[A-Z]:\\[^\s"]{1,256})|\\{1,16}(?:u([0-9a-fA-F]{4})|[nrt])/g;
// Latin and Greek accents, and the optional vowels of Hebrew and Arabic. The breve of й makes another letter.
const ACCENTS = /(?<![иИ])\u0306|[\u0300-\u0305\u0307-\u036f]|[\u0591-\u05bd\u05c1\u05c2\u064b-\u0652]|\u0640/gu;
const PLAIN_LETTERS: Readonly<Record<string, string>> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  ı: "i",
  ς: "σ",
};

function unescaped(text: string): string {
  if (!text.includes("\\")) return text;
  return text.replace(ESCAPE, (_: string, path?: string, hex?: string): string => {
    // "C:\new" may be a Windows path or hold a line break, so both readings count.
    if (path) return `${path} ${/\\[nrt](.*)/.exec(path)?.[1] ?? ""}`;
    return hex ? String.fromCharCode(Number.parseInt(hex, 16)) : " ";
  });
}

function unaccented(text: string): string {
  const plain = text.replace(/[’ʼ]/g, "'").replaceAll("\u200b", " ");
  return normalizeVisible(normalizeVisible(plain, "NFKD").replace(ACCENTS, ""), "NFC");
}

function lower(word: string): string {
  return word.toLowerCase().replace(/[ßæœøłđıς]/g, (letter: string): string => PLAIN_LETTERS[letter] as string);
}

function stem(word: string): string {
  if (!/^[a-z]{3,}$/.test(word)) return word;
  const stemmed = stemmer(word);
  // Porter's rules would make "use" and "US" one term.
  return stemmed === "us" ? "use" : stemmed;
}

const CLITIC = /'(?:s|m|d|ll|re|ve)$/i;
const SEAM = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{L})(?=\p{N})|(?<=\p{N})(?=\p{L})/u;
/** A word with more seams than this is a hash, whose parts mean nothing. */
const MAX_SEAMS = 3;

/** The token whole and without punctuation, so that no index's tokenizer splits it again, then its parts. */
function termsOfToken(token: string): string[] {
  const parts = token
    .replace(CLITIC, "")
    .replace(/'(?=t$)/i, "")
    .split(/[_.@'-]/);
  const words = parts.length > 1 ? [parts.join("")] : [];
  for (const part of parts) {
    const pieces = part.split(SEAM);
    words.push(part, ...(pieces.length > 1 && pieces.length <= MAX_SEAMS + 1 ? pieces : []));
  }
  return words
    .filter((word: string): boolean => word === "WHO" || !STOP_WORDS.has(word.toLowerCase()))
    .map((word: string): string => stem(lower(word)));
}

const CACHE_SIZE = 50_000;
const LONGEST_CACHED = 40;
const cache = new LRUCache<string, readonly string[]>({ max: CACHE_SIZE });

function cachedTerms(token: string): readonly string[] {
  let terms = cache.get(token);
  if (terms !== undefined) return terms;
  if (token.length > LONGEST_CACHED) return termsOfToken(token);
  // A copy, because V8's substrings keep the whole text alive.
  const copy = token.split("").join("");
  terms = termsOfToken(copy);
  cache.set(copy, terms);
  return terms;
}

/** Overlapping pairs of characters, and the single ones that can be a word. */
function addRun(terms: string[], run: string, isQuery: boolean): void {
  const characters = [...run];
  const isSentence = isQuery && (KANA.test(run) || characters.some((c: string): boolean => HAN_FUNCTION_WORDS.has(c)));
  characters.forEach((character: string, index: number): void => {
    // A question shares few pairs with its answer, so its single characters count; those of a name would only add noise.
    const isWord = HAN.test(character) && (!isQuery || (isSentence && !HAN_FUNCTION_WORDS.has(character)));
    // A Korean word of one syllable comes with a particle attached.
    const isStem = index === 0 && HANGUL.test(character) && (!isQuery || characters.length === 2);
    if (isWord || isStem || characters.length === 1) terms.push(character);
    if (index + 1 < characters.length) terms.push(character + characters[index + 1]);
  });
}

function termsOf(source: string, isQuery: boolean): string[] {
  const text = unescaped(source);
  const terms: string[] = [];
  if (isAscii(text)) {
    for (const token of text.match(ASCII_TOKEN) ?? []) for (const term of cachedTerms(token)) terms.push(term);
  } else {
    for (const [token, run] of unaccented(text).matchAll(TOKEN)) {
      if (run === undefined) terms.push(...cachedTerms(token));
      else addRun(terms, run, isQuery);
    }
  }
  if (terms.length > 0) return terms;
  return (unaccented(text).match(TOKEN) ?? []).map((token: string): string => lower(token).replace(/[_.@'-]/g, ""));
}

/** The search terms of a stored text, in order and with repeats. A term holds only letters, digits and marks. */
export function indexTerms(text: string): string[] {
  return termsOf(text, false);
}

/** The distinct terms to look up for a query. A text that has any of them is a hit. */
export function queryTerms(query: string): string[] {
  return [...new Set(termsOf(query, true))];
}
