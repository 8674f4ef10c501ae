import fc from "fast-check";
import { expect, test } from "vitest";
import { idSet } from "../../src/core/id-set.js";
import { roughOrder } from "../../src/core/rough-order.js";

const ids = fc.uniqueArray(fc.oneof(fc.integer({ min: 1, max: 40 }), fc.integer({ min: 2 ** 24, max: 2 ** 24 + 5 })));

test("the rough order is by the summed weights of a record's terms, and then the newest first", () => {
  const term = fc.record({ holders: ids, weight: fc.integer({ min: 1, max: 4 }) });
  fc.assert(
    fc.property(fc.array(term, { maxLength: 8 }), (terms) => {
      const score = (id) => terms.reduce((sum, { holders, weight }) => sum + (holders.includes(id) ? weight : 0), 0);
      const all = [...new Set(terms.flatMap(({ holders }) => holders))];
      const postings = terms.map(({ holders }) => holders.toSorted((a, b) => a - b));
      const weights = terms.map(({ weight }) => weight);
      expect([...roughOrder(postings, weights)]).toEqual(all.sort((a, b) => score(b) - score(a) || b - a));
    }),
  );
});

test("a set of ids holds just those that it was given", () => {
  fc.assert(
    fc.property(ids, ids, (given, asked) => {
      const set = idSet(given);
      expect(set.size).toBe(given.length);
      expect(asked.filter(set.has)).toEqual(asked.filter((id) => given.includes(id)));
    }),
  );
});
