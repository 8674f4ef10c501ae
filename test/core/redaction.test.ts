import { expect, test } from "vitest";
import { isCopy, redactQuote, resemblanceTo } from "../../src/core/redaction.js";

const words = (content, excerpt = content, key: string | null = null) => ({ content, excerpt, key, trusted: true });
const BOTH = "I live in Leeds and I have a cat.";

test.each([
  [true, words("I have a cat."), words("i have a CAT.")],
  [true, words("I have a cat.", "a cat"), words("I have a cat.")],
  [true, words(BOTH, "I have a cat"), words("I have a cat.")],
  [true, words(BOTH, "Leeds", "home"), words("My home is Leeds.", "Leeds", "home")],
  [false, words(BOTH, "Leeds"), words("My sister lives in Leeds.", "Leeds")],
  [false, words(BOTH, "I live in Leeds"), words(BOTH, "I have a cat")],
  [false, words(BOTH, BOTH, "home"), words(BOTH, "I have a cat", "pet")],
])("a copy: %s, for %j and %j", (expected, a, b) => {
  expect([isCopy(a, b), isCopy(b, a)]).toEqual([expected, expected]);
});

test("a quote keeps its own excerpt, unless that holds all of the erased one", () => {
  const cat = words(BOTH, "I have a cat");
  expect(redactQuote(cat, [words(BOTH)])).toMatchObject({ content: "… I have a cat.", excerpt: "I have a cat" });
  expect(redactQuote(words(BOTH), [cat])).toMatchObject({
    content: "I live in Leeds and …",
    excerpt: "I live in Leeds and …",
  });
  expect(redactQuote(cat, [cat])).toBeUndefined();
});

test("words that an untrusted context chose are doubtful only within a sentence", () => {
  const doubtful = (content, erased) =>
    redactQuote(words(content, "I have a cat"), [{ ...words(content, erased), trusted: false }])?.doubtful;
  expect([doubtful(BOTH, "I live in Leeds"), doubtful("I live in Leeds. I have a cat.", "Leeds")]).toEqual([
    true,
    false,
  ]);
});

test("half of the terms make a resemblance, and the word 'user' counts for nothing", () => {
  const resembles = resemblanceTo(["I work at Acme", "The user breeds rare orchids"]);
  expect(["Acme pays well", "The user likes orchids", "Grows rare orchids", "Likes tea"].map(resembles)).toEqual([
    true,
    false,
    true,
    false,
  ]);
});
