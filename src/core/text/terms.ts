import { LRUCache } from "lru-cache";
import { englishStem } from "./english.js";
import { isAscii, normalizeVisible } from "./fold.js";
import { identifiersIn, withSignsSpelt } from "./identifiers.js";
import { FUNCTION_WORDS, type FunctionWord, LANGUAGES, type Language, stemByScript } from "./languages.js";
import { HAN_FUNCTION_WORDS, STOP_WORDS, STOP_WORDS_BY_SCRIPT } from "./stop-words.js";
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

/** With its accents, which the stemmers need. */
function normalized(text: string): string {
  const plain = text.replace(/[’ʼ]/g, "'").replaceAll("\u200b", " ");
  return normalizeVisible(normalizeVisible(plain, "NFKD"), "NFC");
}

/** In lower case, and without accents. */
function plain(word: string): string {
  if (isAscii(word)) return word.toLowerCase();
  return normalizeVisible(normalizeVisible(word, "NFKD").replace(ACCENTS, ""), "NFC")
    .toLowerCase()
    .replace(/[ßæœøłđıς]/g, (letter: string): string => PLAIN_LETTERS[letter] as string);
}

const stem = (word: string): string => (isAscii(word) ? englishStem(word) : stemByScript(word) || word);

const CLITIC = /'(?:s|m|d|ll|re|ve)$/i;
const SEAM = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{L})(?=\p{N})|(?<=\p{N})(?=\p{L})/u;
/** A word with more seams than this is a hash, whose parts mean nothing. */
const MAX_SEAMS = 3;
const LATIN_WORD = /^\p{sc=Latin}{3,40}$/u;

/** A word of a text. Its fields do not depend on the words around it, so it can be cached. */
interface Word {
  /** In lower case, with its accents. */
  written: string;
  /** Empty for a function word of English, or of a language that its script tells. */
  term: string;
  isEnglishFunctionWord: boolean;
  foreign: FunctionWord | undefined;
  /** Its stems, as far as they have been asked for. */
  stems?: Map<Language, string>;
}

function wordOf(text: string): Word {
  const written = text.replaceAll("İ", "i").toLowerCase();
  const bare = plain(text);
  const isEnglishFunctionWord = text !== "WHO" && STOP_WORDS.has(written);
  const isAcronym = text.length > 1 && text === text.toUpperCase();
  return {
    written,
    term: isEnglishFunctionWord || STOP_WORDS_BY_SCRIPT.has(bare) ? "" : stem(bare),
    isEnglishFunctionWord,
    foreign: isAcronym ? undefined : FUNCTION_WORDS.get(written),
  };
}

/** The token whole and without punctuation, so that no index's tokenizer splits it again, then its parts. */
function wordsOfToken(token: string): Word[] {
  const parts = token
    .replace(CLITIC, "")
    .replace(/'(?=t$)/i, "")
    .split(/[_.@'-]/);
  const words = parts.length > 1 ? [parts.join("")] : [];
  for (const part of parts) {
    const pieces = part.split(SEAM);
    words.push(part, ...(pieces.length > 1 && pieces.length <= MAX_SEAMS + 1 ? pieces : []));
  }
  // The parts of an identifier are no sign of a language.
  const isIdentifier = words.length > 1 && !token.includes("'");
  return words.map(wordOf).map((word) => (isIdentifier ? { ...word, foreign: undefined } : word));
}

const CACHE_SIZE = 50_000;
const LONGEST_CACHED = 40;
const cache = new LRUCache<string, readonly Word[]>({ max: CACHE_SIZE });

function cachedWords(token: string): readonly Word[] {
  // Keeping the order of use would cost more than working a common word out again now and then.
  let words = cache.peek(token);
  if (words !== undefined) return words;
  if (token.length > LONGEST_CACHED) return wordsOfToken(token);
  // A copy, because V8's substrings keep the whole text alive.
  const copy = token.split("").join("");
  words = wordsOfToken(copy);
  cache.set(copy, words);
  return words;
}

const verbatim = (term: string): Word => ({ written: term, term, isEnglishFunctionWord: false, foreign: undefined });

/** Overlapping pairs of characters, and the single ones that can be a word. */
function addRun(words: Word[], run: string, isQuery: boolean): void {
  const characters = [...run];
  const isSentence = isQuery && (KANA.test(run) || characters.some((c: string): boolean => HAN_FUNCTION_WORDS.has(c)));
  characters.forEach((character: string, index: number): void => {
    // A question shares few pairs with its answer, so its single characters count; those of a name would only add noise.
    const isWord = HAN.test(character) && (!isQuery || (isSentence && !HAN_FUNCTION_WORDS.has(character)));
    // A Korean word of one syllable comes with a particle attached.
    const isStem = index === 0 && HANGUL.test(character) && (!isQuery || characters.length === 2);
    if (isWord || isStem || characters.length === 1) words.push(verbatim(character));
    if (index + 1 < characters.length) words.push(verbatim(character + characters[index + 1]));
  });
}

function wordsOf(text: string, isQuery: boolean): Word[] {
  const words: Word[] = [];
  if (isAscii(text)) {
    for (const token of text.match(ASCII_TOKEN) ?? []) for (const word of cachedWords(token)) words.push(word);
  } else {
    for (const [token, run] of normalized(text).matchAll(TOKEN)) {
      if (run === undefined) words.push(...cachedWords(token));
      else addRun(words, run, isQuery);
    }
  }
  return words;
}

/** The languages with the most function words in a text: none for English, and undefined if nothing tells. */
function languagesOf(words: readonly Word[]): Language[] | undefined {
  const english = words.reduce((sum, word) => sum + Number(word.isEnglishFunctionWord), 0);
  if (!words.some(({ foreign }) => foreign?.telling)) return english > 0 ? [] : undefined;
  const counts = LANGUAGES.map(
    (language) => words.filter(({ foreign }) => foreign?.languages.includes(language)).length,
  );
  const most = Math.max(...counts);
  return most > english ? LANGUAGES.filter((_, i) => counts[i] === most) : [];
}

interface Analysis {
  text: string;
  /** Without its function words, unless it has no others. */
  words: Word[];
  languages: readonly Language[] | undefined;
}

function analyse(source: string, isQuery: boolean): Analysis {
  const text = withSignsSpelt(unescaped(source));
  const all = wordsOf(text, isQuery);
  const languages = languagesOf(all);
  const isForeignFunctionWord = ({ foreign }: Word): boolean =>
    foreign !== undefined && languages?.some((language) => foreign.languages.includes(language)) === true;
  const words = all.filter((word) => word.term !== "" && !isForeignFunctionWord(word));
  if (words.length > 0) return { text, words, languages };
  const bare = all.map(({ written }) => plain(written)).filter((term) => term !== "");
  return { text, words: bare.map(verbatim), languages: [] };
}

function stemIn(language: Language, word: Word): string {
  word.stems ??= new Map();
  const stem = word.stems.get(language) ?? plain(language.stem(word.written));
  word.stems.set(language, stem);
  return stem;
}

/** Keeps another language's stems apart from English words: German makes "corn" of "corner". */
const foreignTerm = (stem: string): string => `~${stem}`;

const SHORTEST_PART = 4;
const LONGEST_PART = 12;
const SHORTEST_COMPOUND = 9;

/** With no dictionary to split a compound by, every start and end of it may be a word. */
function partsOf(compound: string): string[] {
  const longest = Math.min(LONGEST_PART, compound.length - SHORTEST_PART);
  const parts: string[] = [];
  for (let length = SHORTEST_PART; length <= longest; length++)
    parts.push(compound.slice(0, length), compound.slice(-length));
  return parts;
}

function knownStems(word: Word, languages: readonly Language[]): string[] {
  return languages.flatMap((language) => {
    const stem = stemIn(language, word);
    return language.compounds && stem.length >= SHORTEST_COMPOUND ? [stem, ...partsOf(stem)] : stem;
  });
}

/** A longer text with no function word is data, and not a sentence in some language. */
const LONGEST_GUESSED = 8;
const LONGEST_GUESSED_QUERY = 32;
/** Few English words are this long, and the language of most that are is German. */
const LIKELY_COMPOUND = 14;

/** Such a text may well be terse English, so it gets only the stems that say the most. */
function guessedStems(word: Word): string[] {
  const stems = LANGUAGES.map((language) => stemIn(language, word));
  const parts = word.written.length >= LIKELY_COMPOUND ? partsOf(stems[0] as string) : [];
  return [...stems.filter((stem) => stem.length >= SHORTEST_PART && stem !== word.term), ...parts];
}

/** The terms of a text's words, in order and with repeats. A term holds only letters, digits and marks. */
export const indexTerms = (text: string): string[] => analyse(text, false).words.map(({ term }) => term);

/** All that a memory is found by: its words' terms, their stems in its language, and its identifiers' short forms. */
export function searchTerms(source: string): string[] {
  const { text, words, languages } = analyse(source, false);
  const terms = words.map(({ term }) => term);
  if (languages ? languages.length > 0 : words.length <= LONGEST_GUESSED && !/^\s*[[{]/.test(text)) {
    for (const word of words.filter(({ written }) => LATIN_WORD.test(written))) {
      const stems = languages ? knownStems(word, languages) : guessedStems(word);
      terms.push(...[...new Set(stems)].map(foreignTerm));
    }
  }
  for (const { term } of identifiersIn(text)) terms.push(term);
  return terms;
}

/** The distinct terms of a query's words. */
export const queryTerms = (query: string): string[] => [...new Set(analyse(query, true).words.map(({ term }) => term))];

export interface QueryWord {
  written: string;
  /** A memory that has any of these has the word. The first is the word's own. */
  terms: string[];
}

/** The distinct words of a query, each with the terms that `searchTerms` may have given it. */
export function queryWords(query: string): QueryWord[] {
  const { text, words, languages: told } = analyse(query, true);
  const languages = told ?? (words.length <= LONGEST_GUESSED_QUERY ? LANGUAGES : []);
  const distinct = new Map<string, QueryWord>();
  for (const word of words) {
    if (distinct.has(word.term)) continue;
    const mayBeForeign = languages.length > 0 && LATIN_WORD.test(word.written);
    const foreign = mayBeForeign ? [plain(word.written), ...languages.map((language) => stemIn(language, word))] : [];
    distinct.set(word.term, { written: word.written, terms: [word.term, ...new Set(foreign.map(foreignTerm))] });
  }
  for (const { written, term } of identifiersIn(text)) distinct.set(term, { written, terms: [term] });
  return [...distinct.values()];
}
