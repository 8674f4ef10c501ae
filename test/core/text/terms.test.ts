import fc from "fast-check";
import { expect, test } from "vitest";
import { indexTerms, queryTerms, queryWords, searchTerms } from "../../../src/core/text/terms.js";
import { awkwardText, seeded } from "./texts.js";

const finds = (query, text) =>
  queryWords(query).some(({ terms }) => terms.some((term) => searchTerms(text).includes(term)));

test.each([
  ["CAFE", "the café"],
  ["lodz", "Łódź"],
  ["istanbul", "İSTANBUL"],
  ["answer", "I prefer short answers"],
  ["Mia", "Mia’s seat"],
  ["3668", "mia_li_3668"],
  ["136", "flight HAT136"],
  ["hat136", "flight HAT136"],
  ["li3818", "mia.li3818@example.com"],
  ["due date", '{"dueDate":1}'],
  ["second", JSON.stringify(JSON.stringify("first\nsecond"))],
  ["café", '"caf\\u00e9"'],
  ["reports", "C:\\reports\\new"],
  ["乌龙茶", "我喜欢喝乌龙茶"],
  ["茶", "我喜欢喝乌龙茶"],
  ["我的猫叫什么？", "家里养了一只猫"],
  ["iphone", "我用iPhone拍照"],
  ["コーヒー", "毎朝ｺｰﾋｰを飲みます"],
  ["猫の名前は？", "黒い猫がいます"],
  ["커피", "저는 커피를 좋아해요"],
  ["차", "차를 마셔요"],
  ["กาแฟ", "ฉันชอบดื่มกาแฟ"],
  ["चाय", "मुझे चाय पसंद है"],
  ["كتب", "كَتَبَ"],
  ["МОСКВА", "Москва"],
  ['c++ "unclosed AND (', "I write C++"],
  ["kedi", "kedim"],
  ["kedim", "Bir kedi var"],
  ["Kraków", "Krakowie"],
  ["Allergie", "Erdnussallergie"],
  ["Erdnuss", "Ich habe eine Erdnussallergie"],
  ["Wo ist mein Haus?", "Wir haben zwei Häuser"],
  ["chats", "J'ai un chat et deux chiens"],
  ["Αθήνα", "της Αθήνας"],
  ["+44 20 7946 0958", "ring 020 7946 0958"],
  ["5,400", "it cost 5400"],
  ["war movies", "I read about the war"],
  ["MIT", "Ich war am MIT"],
  ["to be", "To be, or to be"],
  ...["May", "Will", "US", "IT", "no", "WHO"].map((word) => [word, `the answer was ${word}`]),
])("%j finds %j", (query, text) => expect(finds(query, text)).toBe(true));

test.each([
  ["the dog", "the cat"],
  ["US", "we use it"],
  ["corner", "I like corn"],
  ["modem", "Prefers dark mode"],
  ["policy", "the police"],
  ["C++", "C# and vitamin C"],
  ["Mannschaft", "Ich mag die Wissenschaft"],
  ["乌龙茶", "龙年快乐"],
  ["かき", "かぎ"],
  ["कम", "काम"],
  ["война", "воина"],
  ["nsecond", '"first\\nsecond"'],
])("%j does not find %j", (query, text) => expect(finds(query, text)).toBe(false));

test("terms keep their order and repeats, and a query's are distinct", () => {
  expect(indexTerms("The cats chased the cat")).toEqual(["cat", "chase", "cat"]);
  expect(queryTerms("The cats chased the cat")).toEqual(["cat", "chase"]);
});

test("an identifier has a term that its near twin lacks", () => {
  expect(queryTerms("mia_li_3668")).toEqual(["miali3668", "mia", "li", "3668"]);
});

test("terms are plain, and a text has all the terms of itself as a query", () => {
  fc.assert(
    fc.property(fc.oneof(awkwardText, fc.string({ unit: "binary" })), (text) => {
      const terms = indexTerms(text);
      for (const term of terms) expect(term).toMatch(/^[\p{L}\p{N}\p{M}]+$/u);
      expect(terms).toEqual(expect.arrayContaining(queryTerms(text)));
      expect(queryTerms(text).length > 0).toBe(terms.length > 0);
    }),
    seeded,
  );
});

test("the ASCII path gives the same terms as the general one", () => {
  fc.assert(
    fc.property(fc.string({ size: "medium" }), (text) => {
      expect(indexTerms(`${text} —`)).toEqual(indexTerms(text));
    }),
    seeded,
  );
});
