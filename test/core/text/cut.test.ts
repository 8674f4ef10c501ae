import fc from "fast-check";
import { expect, test } from "vitest";
import { cutWords } from "../../../src/core/text/cut.js";
import { seeded } from "./texts.js";

const cut = (content, excerpt, words, trusted = true) => cutWords({ content, excerpt }, [{ excerpt: words, trusted }]);
const record = '{"user": {"id": 7, "status": "open", …, "pet": "a cat"}}';

test.each([
  ["I live in Leeds and I have a cat.", "I have a cat", "I live in Leeds", "… and I have a cat."],
  ["I have a cat. I live in Leeds.", "a cat", "i live in  LEEDS.", "I have a cat. …"],
  ["I live in Leeds and I have a cat.", "I have a cat", "I live in Leeds and I have a cat.", "… I have a cat."],
  ["I work at Acme and have a cat.", "a cat", "I live in Leeds. I work at Acme", "… and have a cat."],
  ["… at Acme Ltd and have a cat.", "a cat", "I work at Acme Ltd", "… and have a cat."],
  ["Leeds is home, and my cat likes Leeds.", "my cat", "Leeds", "… is home, and my cat likes …"],
  ["I can't pay $1,000 for a cat.", "a cat", "can", "I can't pay $1,000 for a cat."],
  ["I can't pay $1,000 for a cat.", "a cat", "$1", "I can't pay $1,000 for a cat."],
  ["Please never deploy on Friday.", "deploy on Friday", "Please never deploy on Friday.", "… never deploy on Friday."],
  ["I do not smoke and I have a cat.", "I have a cat", "I do not smoke", "… and I have a cat."],
  ["I never eat pork, beef or lamb.", "lamb", "I never eat pork", "… never … beef or lamb."],
  ["I do not eat pork and beef.", "beef", "I do not eat pork", "… not … and beef."],
  ["I do not smoke, I drink tea or coffee.", "I drink tea", "I do not smoke", "… I drink tea or coffee."],
  ["我住在北京，我有一只猫。", "我有一只猫", "我住在北京", "…我有一只猫。"],
  [record, "a cat", '"status":"open"', '{"user": {"id": 7, …, "pet": "a cat"}}'],
  [record, "a cat", "open", '{"user": {"id": 7, "status": "…", …, "pet": "a cat"}}'],
  [record, "a cat", '{"user":{"id":7,"status":"open","x":1,"pet":"a cat"}}', '{"user": {…, "pet": "a cat"}}'],
  ['{"note": "In\\nLeeds, caf\\u00e9 and a cat"}', "a cat", "In\nLeeds, café", '{"note": "… and a cat"}'],
])("%j, quoted for %j, without %j", (content, excerpt, words, left) => expect(cut(content, excerpt, words)).toBe(left));

test.each([
  ["Vendor X is not approved.", "Vendor X", "not", "Vendor X is not approved."],
  ["Vendor X is not approved.", "Vendor X", "Vendor X is not approved.", "Vendor X is not approved."],
  ["Avoid these:\n- Vendor X", "Vendor X", "Avoid these:", "Avoid these:\n- Vendor X"],
  ["I live in Leeds. I have a cat.", "a cat", "Leeds", "… I have a cat."],
  [record, "a cat", "open", '{"user": {"id": 7, …, "pet": "a cat"}}'],
  [record, "a cat", "user", record],
])("from an untrusted context, only whole sentences go: %j for %j without %j", (content, excerpt, words, left) =>
  expect(cut(content, excerpt, words, false)).toBe(left),
);

test("exactly the withdrawn words outside the excerpt go", () => {
  const range = fc.tuple(fc.nat(19), fc.nat(19)).map((ends) => ends.sort((a, b) => a - b));
  const joints = fc.array(fc.constantFrom(" ", " ", ", ", ". ", "\n"), { minLength: 20, maxLength: 20 });
  fc.assert(
    fc.property(joints, range, fc.array(range, { maxLength: 3 }), (between, own, others) => {
      const words = between.map((_, i) => `Word${i}`);
      const part = ([first, last]) =>
        words
          .map((word, i) => (i < last ? word + between[i] : word))
          .slice(first, last + 1)
          .join("");
      const within = (i, [first, last]) => i >= first && i <= last;
      const withdrawn = others.map((other) => ({ excerpt: part(other), trusted: true }));
      const left = cutWords({ content: part([0, 19]), excerpt: part(own) }, withdrawn);
      expect(left).toContain(part(own));
      expect(left.match(/Word\d+/g)).toEqual(
        words.filter((_, i) => within(i, own) || !others.some((r) => within(i, r))),
      );
    }),
    seeded,
  );
});
