import fc from "fast-check";
import { expect, test } from "vitest";
import { fold, storable, unfold } from "../../../src/core/text/fold.js";
import { awkwardText, seeded } from "./texts.js";

test.each([
  ["  I Prefer\t\r\n SHORT\u00a0answers ", "i prefer short answers"],
  ["caf\u00e9", "CAFE\u0301"],
  ["“don’t”", `"don't"`],
  ["«oui»", "'oui'"],
  ["ＡＢＣ１２", "abc12"],
  ["Straße", "STRASSE"],
  ["ΟΔΟΣ", "οδοσ"],
  ["can\u00adnot", "cannot"],
])("%j equals %j", (a, b) => expect(fold(a)).toBe(fold(b)));

test.each([
  ["café", "cafe"],
  ["が", "か"],
  ["a b", "ab"],
])("%j differs from %j", (a, b) => expect(fold(a)).not.toBe(fold(b)));

test("folding again, or another Unicode form, changes nothing", () => {
  fc.assert(
    fc.property(awkwardText, (text) => {
      for (const same of [fold(text), text.normalize("NFC"), text.normalize("NFD")])
        expect(fold(same)).toBe(fold(text));
    }),
    seeded,
  );
});

test("unfold finds a word again, whatever stands around it", () => {
  fc.assert(
    fc.property(fc.oneof(awkwardText, fc.string({ unit: "binary" })), awkwardText, (before, after) => {
      const text = `${before}Qüx${after}`;
      const at = fold(text).lastIndexOf(fold("qüx"));
      expect(text.slice(...unfold(text, [at, at + 4]))).toBe("Qüx");
    }),
    seeded,
  );
});

test("storable replaces NUL and lone surrogates, and nothing else", () => {
  expect(storable("a\0b\ud800 😀\r\ne\u0301")).toBe("a\ufffdb\ufffd 😀\r\ne\u0301");
});
