import { describe, expect, test } from "vitest";
import { recallTool } from "../../../src/agent/memory-tools.js";
import { renderHits } from "../../../src/index.js";
import { fakeClock, openNew, STORES } from "../../support/stores.js";
import { chatOf, contents, found, recall, say, sayAll } from "./support.js";

const COMMIT = "9fceb02d0ae598e95dc970b74767f19372d61af8";
const FIRST_HITS = [
  ["Москва", "Я живу в Москве"],
  ["قهوة", "أحب القهوة"],
  ["kedi", "Benim kedim çok tatlı"],
  ["Kraków", "Mieszkam w Krakowie"],
  ["Erdnuss", "Ich habe eine Erdnussallergie"],
  ["perro", "Tengo dos perros"],
  ["allergies", "I am allergic to shellfish"],
  ["buy", "I bought a bicycle"],
  ["child", "We have three children"],
  [COMMIT.slice(0, 7), `The bug came with commit ${COMMIT}`],
  ["2025550143", "Call me on +1 (202) 555-0143"],
  ["5400", "The rent is 5,400 a month"],
  ["C++", "I write C++ at work"],
  ["C#", "I used to write C#"],
  ["vitamin C", "I take vitamin C"],
];

const filler = (sentences: number, from = 0) =>
  Array.from({ length: sentences }, (_, i) => `Item ${from + i} of the agenda was put off again.`).join(" ");
const ANSWER = "The wifi code is in the blue drawer.";
const around = (sentences: number) => `${filler(sentences)} ${ANSWER} ${filler(sentences, sentences)}`;

describe.each(STORES)("recall by words, on %s", (kind) => {
  test("finds other forms of a word or an identifier first, and nothing for function words", async () => {
    const custody = await openNew(kind);
    await sayAll(custody, [
      ...FIRST_HITS.map(([, text]) => text),
      "Die Katze ist in der Küche",
      "I have 400 stamps and 5 coins",
    ]);
    for (const [query, text] of FIRST_HITS) expect((await found(custody, query))[0], query).toBe(text);
    expect(await found(custody, "Allergie")).toContain("Ich habe eine Erdnussallergie");
    expect(await found(custody, "C++")).toHaveLength(1);
    expect(await found(custody, "der die das und ich habe eine")).toEqual([]);
  });

  test("returns nothing for a query that shares only an everyday word, or one chance word with a large scope", async () => {
    const custody = await openNew(kind);
    await sayAll(custody, ["It was a good day.", "I am allergic to peanuts."]);
    expect(await found(custody, "Give me a good mnemonic for the cranial nerves")).toEqual([]);
    const booking = "Book a table for six on Saturday, and mind my allergies";
    expect(await found(custody, booking)).toEqual(["I am allergic to peanuts."]);

    const ramble =
      "We walked along the river, fed the ducks, crossed the square, and ate ice cream under the lime trees.";
    await sayAll(custody, [ramble, ...Array.from({ length: 120 }, (_, i) => `Note ${i}.`)]);
    expect(await found(custody, "Prove that the square root of a prime is irrational")).toEqual([]);
    expect(await found(custody, "which square?")).toEqual([ramble]);
    expect(await found(custody, booking)).toEqual(["I am allergic to peanuts."]);
  });

  test("puts the newer of two equal answers first, whatever the order of writing", async () => {
    const custody = await openNew(kind);
    await say(custody, "I work as a senior designer at Globex.", { at: "2026-03-01" });
    await say(custody, "I work at Acme.", { at: "2025-03-01" });
    expect(await found(custody, "Where do I work?", { limit: 1 })).toEqual(["I work as a senior designer at Globex."]);
  });

  test("does not let five wordings of one fact crowd out another", async () => {
    const custody = await openNew(kind);
    const other = "Coffee after the morning gives my husband terrible migraines.";
    await say(custody, other);
    await sayAll(custody, [
      "I drink coffee in the morning.",
      "Every morning I drink coffee.",
      "In the morning I like to drink coffee.",
      "Coffee is my morning drink.",
      "I always drink a morning coffee.",
    ]);
    expect(await found(custody, "morning coffee", { limit: 5 })).toContain(other);
  });

  test("finds an answer that has few of the words by the question before it", async () => {
    const custody = await openNew(kind);
    await sayAll(custody, ["Bo: Which instrument do you play, Ana?", "Ana: The cello, since I was six years old."]);
    await sayAll(
      custody,
      Array.from({ length: 80 }, (_, i) => `Ana: ${i}.`),
    );
    expect(await found(custody, "Which instrument does Ana play?", { limit: 3 })).toContain(
      "Ana: The cello, since I was six years old.",
    );
  });

  test.each([
    [26, 2000],
    [220, 16_000],
  ])(
    "gives the matching passage of a memory with %i sentences on each side, in a budget of %i",
    async (count, budget) => {
      const custody = await openNew(kind);
      await sayAll(custody, [around(count), "The wifi is slow."]);
      const [hit, short] = (await recall(custody, "wifi code drawer", { budget })).sort(
        (a, b) => b.content.length - a.content.length,
      );
      expect(hit.content).toMatch(new RegExp(`^… Item .*${ANSWER}.*again\\. …$`));
      expect(hit.content.length).toBeLessThanOrEqual(600);
      expect(hit.content).toContain(around(count).slice(hit.passage.start, hit.passage.end));
      expect(short.content).toBe("The wifi is slow.");
      expect(await found(custody, "drawer")).toEqual([around(count)]);
    },
  );

  test("shows a block's passage again as it was", async () => {
    const custody = await openNew(kind);
    await sayAll(custody, [around(40)]);
    const chat = chatOf(custody);
    const { events } = await chat.witness({ kind: "user", text: "Where is the wifi code?" });
    const hits = await chat.recall("wifi code", { budget: 2000, block: { turn: events[0].id, shown: [] } });
    expect(hits[0].passage).toBeDefined();
    expect(renderHits((await chat.recalled({})).blocks[0].hits)).toBe(renderHits(hits));
  });

  test("goes by time: since, until, and the period that a query names", async () => {
    // A Wednesday.
    const custody = await openNew(kind, undefined, { clock: fakeClock("2026-08-12T12:00:00Z") });
    const days = ["2025-09-01", "2026-03-10", "2026-08-04", "2026-08-06", "2026-08-11"];
    for (const at of days) await say(custody, `Saw the dentist, visit ${days.indexOf(at)}.`, { at });
    await say(custody, "I ran a race last week.", { at: "2025-10-01" });
    // Enough to move them from the backlog to the index.
    await sayAll(
      custody,
      Array.from({ length: 260 }, (_, i) => `Filler ${i}.`),
      { user: "bo" },
    );
    const dates = async (query, options?) => (await recall(custody, query, options)).map(({ at }) => at.slice(0, 10));
    expect(await dates("last week")).toEqual([days[3], days[2]]);
    expect(await dates("What did I tell you yesterday?")).toEqual([days[4]]);
    expect(await dates("What did I do this week?")).toEqual([days[4]]);
    expect(await dates("How are you this week?")).not.toContain(days[4]);
    expect(await dates("", { since: "7d" })).toEqual([days[4], days[3]]);
    expect(await dates("dentist", { since: "2026-01-01", until: days[2] })).toEqual([days[1]]);
    expect((await dates("the dentist in March 2026"))[0]).toBe(days[1]);
    expect(await dates("")).toEqual([]);
    await expect(recall(custody, "", { since: "1d", until: "2d" })).rejects.toThrow(/until: .* is before since/);
    await expect(recall(custody, "x", { since: "03/04/2026" })).rejects.toThrow(/^since: /);
    const listed = await recallTool.run(chatOf(custody), { query: "", since: "2026-08-10", until: "" });
    expect(listed.match(/visit \d/g)).toEqual(["visit 4"]);
  });

  test("with history adds superseded and expired memories, marked, and never revoked ones", async () => {
    const clock = fakeClock();
    const custody = await openNew(kind, undefined, { clock });
    await say(custody, "I live in Leeds.", { key: "home" });
    await say(custody, "I live in a hotel for now.", { expires: "2d" });
    await custody.revoke({ id: (await say(custody, "I live on Mars.")).id, reason: "false" });
    clock.advance(3);
    await say(custody, "I moved to Porto.", { key: "home" });
    expect(await recall(custody, "Where do I live?")).toMatchObject([
      { content: "I moved to Porto.", matched: { by: ["words", "older-value"], words: ["live"] } },
    ]);
    const hits = await chatOf(custody).recall("Where do I live?", { history: true });
    expect(hits.map(({ content, status }) => [content, status])).toEqual([
      ["I moved to Porto.", undefined],
      ["I live in Leeds.", "superseded"],
      ["I live in a hotel for now.", "expired"],
    ]);
    expect(renderHits(hits)).toContain('"status":"expired"');
    expect(contents(await recall(custody, "", { key: "home", history: true }))).toHaveLength(2);
  });

  test("gives scores only when asked", async () => {
    const custody = await openNew(kind);
    await say(custody, "I like green tea.");
    expect((await recall(custody, "green apples"))[0].matched).toEqual({ by: ["words"], words: ["green"] });
    expect((await recall(custody, "tea", { explain: true }))[0].matched.scores).toMatchObject({ words: 1, meaning: 0 });
  });
});
