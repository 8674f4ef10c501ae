// Other ways to write an identifier. Every repeat is bounded, for hostile input.

const LETTER_WITH_SIGN = /(?<![\p{L}\p{N}])([a-z])(\+\+|#)(?![\p{L}+#])/giu;

/** Keeps C++ and C# apart from each other, and from vitamin C. */
export const withSignsSpelt = (text: string): string =>
  text.includes("++") || text.includes("#")
    ? text.replace(
        LETTER_WITH_SIGN,
        (_, letter: string, sign: string) => `${letter}${sign === "#" ? "sharp" : "plusplus"} `,
      )
    : text;

const HASH = /\b(?=[a-f]{0,63}\d)(?=\d{0,63}[a-f])[\da-f]{7,64}\b/gi;
const THOUSANDS = /(?<![\d,])\d{1,3}(?:,\d{3}){1,6}(?!\d)/g;
const DIGIT_GROUPS = /(?<!\d)\d(?:[ ().-]{0,2}\d){8,14}(?!\d)/g;
/** As git shortens a commit. */
const SHORT_HASH = 7;
/** A telephone number ends the same with and without its country code and trunk prefix. */
const NUMBER_ENDING = 9;

export interface Identifier {
  /** As the text has it. */
  written: string;
  /** What its other spellings share. */
  term: string;
}

export function identifiersIn(text: string): Identifier[] {
  if (!/\d/.test(text)) return [];
  const found = (pattern: RegExp, termOf: (written: string) => string): Identifier[] =>
    (text.match(pattern) ?? []).map((written) => ({ written, term: termOf(written) }));
  return [
    ...found(HASH, (hash) => `#${hash.slice(0, SHORT_HASH).toLowerCase()}`),
    ...found(THOUSANDS, (number) => number.replaceAll(",", "")),
    ...found(DIGIT_GROUPS, (number) => `+${number.replace(/\D/g, "").slice(-NUMBER_ENDING)}`),
  ];
}
