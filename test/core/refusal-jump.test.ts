import { expect, test } from "vitest";
import { findJump } from "../../src/core/refusal-jump.js";

const counts = ([refused, decided, trusted = 0]: number[]) => ({ refused, decided, trusted });
const byScope = (scopes) => new Map(Object.entries<number[]>(scopes).map(([scope, each]) => [scope, counts(each)]));

/** Each scope's `[refused, decided, trusted results]`, before and after one moment. */
function jumpIn(before, after, days: number[][] = []) {
  const scopes = Object.keys({ ...before, ...after });
  const sum = (scope) => [0, 1, 2].map((i) => (before[scope]?.[i] ?? 0) + (after[scope]?.[i] ?? 0));
  const total = byScope(Object.fromEntries(scopes.map((scope) => [scope, sum(scope)])));
  const split = { since: 7, after: byScope(after) };
  return findJump({ total, days: days.map(counts), splits: [split], lately: split }, 5);
}

test.each([
  ["has always been refused", { a: [500, 500] }, { a: [900, 900] }],
  ["only got busier", { a: [30, 300] }, { a: [3000, 30_000] }],
  ["is new", { a: [0, 5] }, { a: [50, 50] }],
  ["is untrusted, and had not been written from", { a: [0, 0, 0] }, { a: [50, 50] }],
  ["rose by a trifle that is more than chance", { a: [10_000, 1_000_000] }, { a: [3000, 100_000] }],
  ["got busier where it is always refused", { a: [0, 5000], b: [40, 40] }, { a: [0, 100], b: [400, 400] }],
  ["was refused four times", { a: [0, 5000] }, { a: [4, 4] }],
])("no jump for a source that %s", (_, before, after) => expect(jumpIn(before, after)).toBeUndefined());

test("a jump is placed in the narrowest scope that holds it, with that scope's counts alone", () => {
  const before = { "acme/a": [1, 100], "acme/b": [1, 100], other: [50, 5000] };
  expect(jumpIn(before, { "acme/a": [9, 10], other: [10, 1000] })).toMatchObject({
    scope: "acme/a",
    refused: 9,
    total: 10,
  });
  expect(jumpIn(before, { "acme/a": [3, 3], "acme/b": [3, 3] })).toMatchObject({ scope: "acme", refused: 6 });
  expect(jumpIn(before, { "acme/a": [9, 9], other: [9, 9] })).toMatchObject({ scope: undefined, refused: 18 });
});

test("a trusted source that was never quoted is judged by its results", () => {
  expect(jumpIn({ a: [0, 0, 40] }, { a: [6, 6, 6] })).toMatchObject({ since: 7, refused: 6, total: 6, usualRate: 0 });
});

test("a source whose rate swings from day to day needs a larger jump, but one bad day does not blind it", () => {
  const days = (rates) => rates.map((refused) => [refused, 100]);
  const [before, after] = [{ a: [160, 800] }, { a: [50, 100] }];
  expect(jumpIn(before, after, days([2, 38, 2, 38, 2, 38, 2, 38]))).toBeUndefined();
  expect(jumpIn(before, after, days([9, 9, 8, 100, 9, 8, 9, 8]))).toBeDefined();
});

test.each([0.02, 0.3])("a month of writes that are refused by chance, %d of the time, has no jump", (rate) => {
  let seed = 18;
  const random = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed / 2_147_483_647;
  };
  // A look every ten minutes, at seven writes each, against every look of the last three hours.
  const refusedBy = [0];
  for (let look = 1; look <= 30 * 144; look++) {
    refusedBy.push(refusedBy[look - 1] + Array.from({ length: 7 }, random).filter((draw) => draw < rate).length);
    const since = (earlier) => byScope({ a: [refusedBy[look] - refusedBy[earlier], 7 * (look - earlier)] });
    const splits = Array.from({ length: Math.min(look, 18) }, (_, i) => ({ since: i, after: since(look - 1 - i) }));
    expect(findJump({ total: since(0), days: [], splits, lately: splits[0] }, 5)).toBeUndefined();
  }
});
