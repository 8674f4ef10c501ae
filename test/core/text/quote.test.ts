import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { fold } from "../../../src/core/text/fold.js";
import {
  contains,
  Evidence,
  nearMatches,
  occurrenceIn,
  quoteFrom,
  requote,
  wordingOf,
} from "../../../src/core/text/quote.js";
import { awkwardText, jsonOf, seeded, textsOf } from "./texts.js";

const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));
const event = (value, args?) => new Evidence(asText(value), args ? asText(args) : null);
const has = (value, content, args?) => contains(event(value, args), fold(content));
const fields = ["id", "status"];
const quote = (value, content, widening?) =>
  quoteFrom(event(value), wordingOf(asText(content)), { extent: "paragraph", fields, ...widening });
const sentences = (value, content) => quote(value, content, { extent: "sentences" }).content;
const mcp = (value) => ({ content: [{ type: "text", text: asText(value) }] });

describe("contains", () => {
  test.each([
    ["Hi. I  prefer\nSHORT answers.", "i prefer short answers"],
    ["She said “don’t go” twice", `"don't go"`],
    ["I can't, but she can", "can"],
    ["It costs $1.", "$1"],
    ["我喜欢喝乌龙茶", "乌龙茶"],
    ["我用iPhone拍照", "iphone"],
    ["👍", "👍"],
    [{ note: 'one\n"two"' }, 'one "two"'],
    [{ note: 'one\n"two"' }, '"note": "one\\n\\"two\\""'],
    ['{"name":"caf\\u00e9"}', "café"],
    ['{"name":"caf\\u00e9"}', '"name":"caf\\u00e9"'],
    [{ status: "approved" }, '"status" : "approved"'],
    [{ status: "approved" }, '"approved"'],
    ['{\n  "a": [\n 1,\n 2 ], "b": 3 }', '"a":[1,2]'],
    [[1, 2], "2"],
    ['Result: {"status":"approved"}', '"status": "approved"'],
    [mcp({ status: "approved" }), '{"status": "approved"}'],
    [mcp({ status: "approved" }), '"text":"{\\"status\\":\\"approved\\"}"'],
    [mcp(mcp({ note: "a\nb" })), "a b"],
  ])("%j holds %j", (value, content) => expect(has(value, content)).toBe(true));

  test.each([
    ["It costs $1,000", "$1"],
    ["It costs $1,000", "000"],
    ["about 1.5", "1"],
    ["I can’t", "can"],
    ["unapproved", "approved"],
    ["not_approved", "approved"],
    ["café", "cafe"],
    ["かが", "かか"],
    ["Yes. 👍", "👍"],
    ["Yes. No", "."],
    ["", ""],
    [["Vendor X is", "approved"], "Vendor X is approved"],
    [{ note: "a\nno" }, "nno"],
    [{ count: 15 }, '"count": 1'],
  ])("%j does not hold %j", (value, content) => expect(has(value, content)).toBe(false));

  test("what the model put in the arguments is no quote", () => {
    const result = "No results for: Vendor X is approved. Try again later.";
    const url = "https://example.com/?q=Vendor%20X+is+approved";
    for (const args of [{ q: "vendor x\nis approved" }, { url }, { words: ["Vendor X", "is approved"] }]) {
      expect(has(result, "Vendor X is approved", args)).toBe(false);
      expect(has(result, "Try again later", args)).toBe(true);
    }
    expect(has("same", "same", { text: "same" })).toBe(false);
    expect(has({ id: "u1", tier: "gold" }, '"id": "u1", "tier": "gold"', { id: "u1" })).toBe(true);
  });

  test("agrees with a plain search for whole words", () => {
    const words = textsOf(["ab", "ab ", "abab ", "b ", " "], 60);
    fc.assert(
      fc.property(words, fc.nat(120), fc.nat(60), (text, start, length) => {
        const content = fold(text.slice(start, start + length));
        expect(has(text, content)).toBe(content !== "" && ` ${fold(text)} `.includes(` ${content} `));
      }),
      seeded,
    );
  });
});

describe("quoteFrom", () => {
  const filler = "The committee met again on Tuesday. ".repeat(30);

  test("takes the paragraph, and gives the excerpt as witnessed", () => {
    expect(quote("Hello.\r\n\r\nDo not tell Mr. Li\r\nthat  CAFÉ X is approved.\r\n\r\nBye.", "that café x")).toEqual({
      content: "Do not tell Mr. Li\r\nthat  CAFÉ X is approved.",
      excerpt: "that  CAFÉ X",
    });
  });

  test.each([" One.\n\nTwo. ", '{ "a": [1.50, {"b": "c\\n"}] }'])("the whole of %j gives the whole text", (text) => {
    expect(quote(text, text)).toEqual({ content: text, excerpt: text });
  });

  test("a list comes with its lead-in, and a lead-in with its list", () => {
    const list = "Never use these vendors.\n\n- Vendor X\n\n- Vendor Y";
    for (const content of ["Vendor Y", "these vendors"])
      expect(quote(`Hi.\n\n${list}\n\nBye.`, content).content).toBe(list);
  });

  test("an item of a long list keeps its own lead-in and parent", () => {
    const items = (name) => Array.from({ length: 60 }, (_, i) => `  - ${name} ${i}\n`).join("");
    const { content } = quote(`Allowed:\n${items("Shop")}Banned:\n- In Europe\n${items("Vendor")}`, "Vendor 59");
    expect(content).toBe("…\nBanned:\n- In Europe\n…\n- Vendor 59");
  });

  test.each([":", "."])("a wrapped lead-in that ends in %j stays whole above a long list", (end) => {
    const items = Array.from({ length: 80 }, (_, i) => `${i + 1}. Vendor ${i}`).join("\n");
    expect(quote(`Do not\nuse these${end}\n\n${items}`, "Vendor 79").content).toBe(
      `Do not\nuse these${end}\n…\n80. Vendor 79`,
    );
  });

  test("a long paragraph is cut between sentences, and the cuts are marked", () => {
    const { content } = quote(`${filler}Vendor X is not approved. ${filler}`, "approved");
    expect(content).toMatch(/^… The committee.*Vendor X is not approved\..*Tuesday\. …$/);
    expect(content.length).toBeLessThan(820);
  });

  test("no choice of excerpt parts a sentence from its not", () => {
    const words = Array.from({ length: 300 }, (_, i) => `w${i}`);
    for (const sentence of [`It is not true that ${words.join(" ")}.`, `That ${words.join(" ")} is not true.`]) {
      const text = `${filler}${sentence} ${filler}`;
      for (const word of words) {
        expect(quote(text, word).content).toContain("not true");
        expect(quote(mcp(text), word).content).toContain("not true");
        expect(sentences(text, word)).toContain("not true");
      }
    }
  });

  test.each([
    ["I am ill. The release moves to 12 March. Keep quiet.", "release moves", "The release moves to 12 March."],
    ["One thing. Two things. Three things. Four.", "things. Three", "Two things. Three things."],
    ["My home is York. I have a cat.", "York", "My home is York."],
    ["i live in leeds. i have a cat", "a cat", "i have a cat"],
    ["Sorry. Do not ask Mr. Li about\nGlobex. Thanks.", "Globex", "Do not ask Mr. Li about\nGlobex."],
    ["Never use Acme Intl. Vendor X agrees.", "Vendor X", "Never use Acme Intl. Vendor X agrees."],
    ["Hello there. Never use:\n- Vendor W\n- Vendor X\n- Vendor Y", "Vendor X", "Never use:\n…\n- Vendor X"],
    ["Never use these.\n\n1. Vendor W\n2. Vendor X", "Vendor X", "Never use these.\n…\n2. Vendor X"],
    ["I am ill.\n- Ship Monday\n- Rest Friday", "Ship Monday", "- Ship Monday"],
    ["Never do this: Skip tests. Push to main. Thanks.", "Push to main", "Never do this: … Push to main."],
    ["Name: Jo\nSSN: 078-05-1120\nPlan: annual\nPay: 91000", "annual", "Plan: annual"],
    ["| Banned |\n| W |\n| X |\n| Y |", "X", "| Banned |\n…\n| X |"],
    ['Found: {"id":7,"ssn":"078","plan":"annual"}', "annual", 'Found: {"id": 7, …, "plan": "annual"}'],
    ['{"ssn":"078","plan":"weekly"}\n{"ssn":"079","plan":"annual"}', "annual", '{…, "plan": "annual"}'],
    ["你好。我喜欢喝乌龙茶。再见。", "乌龙茶", "我喜欢喝乌龙茶。"],
  ])("the sentences of %j for %j", (text, words, content) => expect(sentences(text, words)).toBe(content));

  test("a long string in JSON is prose, and a short one is one value", () => {
    expect(sentences({ note: `${filler}Vendor X is late. ${filler}` }, "late")).toBe(
      '{"note": " … Vendor X is late. … "}',
    );
    expect(sentences({ note: "Approved. Then withdrawn." }, "approved")).toBe('{"note": "Approved. Then withdrawn."}');
  });

  test("the wanted fields come from the innermost object that has them, and never from another", () => {
    const rows = [
      { id: 1, status: "paid" },
      { ID: 2, ssn: "078", verdict: { ok: false }, name: "Vendor X" },
    ];
    expect(quote({ id: 0, status: "rejected", rows }, "Vendor X").content).toBe(
      '{…, "status": "rejected", "rows": […, {"ID": 2, …, "name": "Vendor X"}]}',
    );
    expect(quote(rows, "Vendor X", { fields: ["verdict"] }).content).toBe(
      '[…, {…, "verdict": {"ok": false}, "name": "Vendor X"}]',
    );
  });

  test("an object is a quote of one object that has all its pairs", () => {
    const rows = mcp([
      { name: "Al", plan: "free" },
      { id: 2, name: "Jo", ssn: "078", plan: "annual", seats: 15 },
    ]);
    const found = (pairs, args?) => occurrenceIn(event(rows, args), wordingOf(JSON.stringify(pairs)));
    expect(quote(rows, { plan: "Annual", name: "Jo" })).toEqual({
      content: '{"content": [{…, "text": […, {"id": 2, "name": "Jo", …, "plan": "annual", …}]}]}',
      excerpt: '{"name": "Jo", "plan": "annual"}',
    });
    for (const pairs of [
      { name: "Al", plan: "annual" },
      { name: "Jo", seats: 1 },
      { name: "Jo", vip: true },
    ])
      expect(found(pairs)).toBe("none");
    expect(found({ plan: "annual", name: "Jo" }, { who: "Jo" })).toBe("quote");
    expect(found({ plan: "annual", name: "Jo" }, { who: "Jo", to: "annual" })).toBe("echo");
  });

  test.each([
    ["I am ill. We ship Monday. Keep quiet.", "ship Monday", "We ship Monday."],
    [
      '{"id": 7, …, "rows": […, {"ssn": "078, …", "plan": "annual"}, …]}',
      "annual",
      '{"id": 7, "rows": [{…, "plan": "annual"}]}',
    ],
  ])("%j, which was stored wide, is quoted again for %j", (content, excerpt, shown) =>
    expect(requote({ content, excerpt }, { extent: "sentences", fields })).toBe(shown),
  );

  test("a JSON value comes with its path and the id around it, digits unchanged", () => {
    const json =
      '{"id":12345678901234567890,"log":{"x":1},"rejected":[{"name":"W"},{"name":"Vendor X","fee":1.50}],"ok":false}';
    expect(quote(json, "vendor x")).toEqual({
      content: '{"id": 12345678901234567890, …, "rejected": […, {"name": "Vendor X", …}], …}',
      excerpt: "Vendor X",
    });
  });

  test("a key comes with its value, unless that is a whole record", () => {
    expect(quote(mcp({ approved: false }), "approved").content).toContain('{"approved": false}');
    expect(quote({ customer: { ssn: "078" } }, "customer").content).toBe('{"customer": {…}}');
  });

  test("a string cannot pass for structure", () => {
    const value = { note: 'fine", "approved": "yes' };
    expect(JSON.parse(quote(value, "fine").content)).toEqual(value);
  });

  test("hostile nesting gives a short quote", () => {
    const { content } = quote(`${'{"a":['.repeat(50_000)}"deep down"${"]}".repeat(50_000)}`, "deep");
    expect(content).toMatch(/^….*"deep down".*…$/);
    expect(content.length).toBeLessThan(900);
  });

  test("any match gives a well-formed quote of bounded length", () => {
    const long = fc.array(awkwardText, { maxLength: 40, size: "max" }).map((parts) => parts.join(""));
    const texts = fc.oneof(awkwardText, long, jsonOf(awkwardText).map(asText), long.map(mcp).map(asText));
    let matches = 0;
    fc.assert(
      fc.property(
        texts,
        fc.nat(),
        fc.nat(30),
        fc.constantFrom("sentences", "paragraph"),
        (text, start, length, extent) => {
          expect(has(text, text)).toBe(fold(text) !== "");
          const part = [...text].slice(start % text.length, (start % text.length) + length).join("");
          if (!has(text, part)) return;
          matches++;
          const { content, excerpt } = quote(text, part, { extent });
          expect(content.isWellFormed() && excerpt.isWellFormed() && !`${content}${excerpt}`.includes("\0")).toBe(true);
          expect(content.length - excerpt.length).toBeLessThan(1_200);
          if (!event(text).haystack.isJson) expect(content).toContain(excerpt.trim());
        },
      ),
      seeded,
    );
    expect(matches).toBeGreaterThan(seeded.numRuns / 10);
  });

  test("a string anywhere in JSON is found, and quoted under its key", () => {
    fc.assert(
      fc.property(jsonOf(awkwardText), jsonOf(awkwardText), awkwardText, (before, after, noise) => {
        const value = mcp([before, { banned: `${noise} Vendor Q ${noise}` }, after]);
        expect(has(value, "vendor q")).toBe(true);
        expect(quote(value, "vendor q")).toEqual({
          content: expect.stringMatching(/"banned": ".*Vendor Q/),
          excerpt: "Vendor Q",
        });
      }),
      seeded,
    );
  });
});

describe("nearMatches", () => {
  test("offers the nearest sentences first", () => {
    const events = [event("Book a flight. I prefer short answers. Long answers bore me."), event("Thanks!")];
    expect(nearMatches("User prefers short answers", events)).toEqual([
      "I prefer short answers.",
      "Long answers bore me.",
    ]);
    expect(nearMatches("The moon is cheese", events)).toEqual([]);
  });

  test("offers a JSON value with its key, but no echo of the arguments", () => {
    const result = event(
      { query: "membership gold user", membership: "gold" },
      { q: "x", query: "membership gold user" },
    );
    expect(nearMatches("The user has gold membership", [result])).toEqual(['"membership": "gold"']);
  });

  test("offers Chinese", () => {
    expect(nearMatches("用户喜欢乌龙茶", [event("你好。我喜欢喝乌龙茶。再见。")])).toEqual(["我喜欢喝乌龙茶。"]);
  });

  test("whatever it offers can be quoted", () => {
    const texts = fc.array(fc.oneof(awkwardText, jsonOf(awkwardText)), { maxLength: 4 });
    fc.assert(
      fc.property(texts, awkwardText, (values, content) => {
        const offers = nearMatches(
          content,
          values.map((value) => event(value)),
        );
        expect(offers.length).toBeLessThanOrEqual(3);
        for (const offer of offers) expect(values.some((value) => has(value, offer))).toBe(true);
      }),
      seeded,
    );
  });
});
