import fc from "fast-check";
import { expect, test } from "vitest";
import { passageIn, passageText, splitText } from "../../../src/core/text/passage.js";
import { awkwardText, seeded } from "./texts.js";

const longText = fc.array(awkwardText, { minLength: 10, maxLength: 60 }).map((parts) => `${parts.join(" ")}.`);

test("a passage is within its length, and cuts no character in half", () => {
  fc.assert(
    fc.property(longText, awkwardText, (source, query) => {
      const text = source.toWellFormed();
      const passage = passageText(text, passageIn(text, query, 100));
      expect(passage.length).toBeLessThanOrEqual(100);
      expect(passage.isWellFormed()).toBe(true);
    }),
    { ...seeded, numRuns: 100 },
  );
});

test("a text with no break in it is split all the same", () => {
  const parts = splitText("x".repeat(2500), 1000);
  expect(parts.map(([start, end]) => end - start).sort((a, b) => a - b)).toEqual([500, 1000, 1000]);
});

test("a passage takes the sentence after its match before the one ahead of it", () => {
  const text = "Something else came first here. We deploy on Friday. That is no longer true, sadly. More.";
  expect(passageText(text, passageIn(text, "deploy", 60))).toBe(
    "… We deploy on Friday. That is no longer true, sadly. …",
  );
});
