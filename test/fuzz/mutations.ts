import fc from "fast-check";
import { CustodyError } from "../../src/core/errors.js";

const seed = Number(process.env.CUSTODY_FUZZ_SEED ?? 9);
const effort = Number(process.env.CUSTODY_FUZZ_EFFORT ?? 1);
export const runs = (count) => ({ seed, numRuns: count * effort });

const SPLINTERS = [..."\0\n\r\t '\"\\/%_*?#$:,.+-019{}[]&!|İß😀\ufeff\u2028", "\ud800", "\udfff", "\r\n", "../", "?[]"];

/** The text with up to three small edits. */
export const edited = (...texts) =>
  fc
    .tuple(
      fc.constantFrom(...texts),
      fc.array(fc.tuple(fc.nat(), fc.nat(2), fc.constantFrom("", ...SPLINTERS)), { minLength: 1, maxLength: 3 }),
    )
    .map(([text, edits]) =>
      edits.reduce((sofar, [place, cut, splinter]) => {
        const at = place % (sofar.length + 1);
        return sofar.slice(0, at) + splinter + sofar.slice(at + cut);
      }, text),
    );

export const ODD_TEXTS = ["", " ", "a\0b", "a\ud800", "__proto__", "constructor", "%", "#node ?", "漢".repeat(512)];
export const ODD_NUMBERS = [0, -1, 1.5, 2 ** 31, Number.MAX_SAFE_INTEGER, 1e308, Number.NaN];
export const ODD_VALUES = [
  ...[undefined, null, true, [], [null], {}, 10n, new Date(Number.NaN), Object.create(null)],
  ...[JSON.parse('{"__proto__":{"polluted":1}}'), { toString: 1 }, { "\0": "\ud800" }],
];
const ODD = [...ODD_TEXTS, ...ODD_NUMBERS, ...ODD_VALUES];

/** The path to every member of the value, at any depth, with that member. */
export const membersOf = (value, path: string[] = []) =>
  typeof value === "object" && value !== null
    ? Object.entries(value).flatMap(([key, member]) => [[[...path, key], member], ...membersOf(member, [...path, key])])
    : [];

export function withMember(value, [key, ...rest]: string[], member) {
  if (key === undefined) return member;
  const changed = withMember(value[key], rest, member);
  return Array.isArray(value) ? value.with(Number(key), changed) : { ...value, [key]: changed };
}

/** The value with one member edited or replaced. */
export const mutated = (value) =>
  fc.constantFrom([[], value], ...membersOf(value)).chain(([path, member]) => {
    const near = typeof member === "string" ? edited(member) : fc.constantFrom(...ODD_NUMBERS);
    return fc.oneof(near, fc.constantFrom(...ODD)).map((odd) => withMember(value, path, odd));
  });

/** What the work gives, or the code that it is refused with. Any other failure is thrown on. */
export async function outcomeOf(work) {
  try {
    return { value: await work() };
  } catch (error) {
    if (error instanceof CustodyError) return { code: error.code };
    throw error;
  }
}
