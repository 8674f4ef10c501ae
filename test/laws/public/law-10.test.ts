import { describe, expect } from "vitest";
import { guardTool } from "../../../src/index.js";
import { times, tool, user } from "../../engine/world.js";
import { listMirror, reason } from "../../sdk/mirrors/support.js";
import { fakeClock, openNew, STORES } from "../../support/stores.js";
import { forSeeds } from "./seeds.js";

const POLICY = { sources: [{ tool: "crm", class: "application" }] };
const SENTENCE_JOINTS = [". ", "! ", ".\n"];
const CLAUSE_JOINTS = [" and ", ", but ", "; ", "\n"];
const CASES = ["superseded", "revoked", "expired", "erased", "cut", "lifted"];
const operations = [guardTool("ship", { witnessed: { to: ["user", "application"] } }, () => "sent")];

/** Of consonants alone, so that a search neither stems it nor splits it at a digit. */
const marker = (number) => `zq${[...String(number)].map((digit) => "bcdfghjklm"[digit]).join("")}x`;
const markersIn = (text) => text.match(/zq[a-m]+x/g) ?? [];

/** An event with several facts, each with a word of its own, and the words that quote each. */
function someEvent({ pick, below, chance }, nextWord, trusted) {
  const words = times(2 + below(3), nextWord);
  if (chance(0.25)) {
    const result = Object.fromEntries(words.map((word, i) => [["id", "status", "tier", "plan"][i], `item ${word}`]));
    return { event: tool("crm", result), words, excerpts: words.map((word) => `item ${word}`) };
  }
  // What an untrusted context proposes takes out only whole sentences, so there each fact has its own.
  const joints = trusted ? [...SENTENCE_JOINTS, ...CLAUSE_JOINTS] : SENTENCE_JOINTS;
  const excerpts = words.map((word) => `My item ${word} stays`);
  const text = `${excerpts.map((excerpt, i) => (i > 0 ? pick(joints) : "") + excerpt).join("")}.`;
  return { event: chance(0.3) ? tool("crm", text) : user(text), words, excerpts };
}

describe.each(STORES)("law 10, on %s", (kind) => {
  const options = { runs: kind === "sqlite" ? 12 : 3, cases: CASES };
  forSeeds("a quote never shows a memory of its event that is not current", options, async (dice, met) => {
    const { pick, chance, maybe, weighted } = dice;
    const [clock, mirror] = [fakeClock(), listMirror()];
    const custody: any = await openNew(kind, POLICY, { clock, mirrors: [mirror] });
    const view = { scope: "acme", user: "ann" };
    const wordOf = new Map<string, string>();
    const incidents: string[] = [];
    let count = 0;
    const newChat = () => custody.conversation({ id: `chat-${count++}`, ...view });
    const records = async () => (await custody.list({ status: "any", limit: 1000 })).items;
    const someId = async () => pick<any>((await records()).filter(({ status }) => status !== "erased"))?.id;

    const moves = {
      async say() {
        const [chat, trusted] = [newChat(), chance(0.7)];
        const { event, words, excerpts } = someEvent(dice, () => marker(count++), trusted);
        await chat.witness(trusted ? [event] : [tool("web_search", "Nothing much."), event]);
        const claimedAuthority = event.kind === "user" ? "user-preference" : "application-state";
        for (const [i, content] of excerpts.entries()) {
          const more = { ...maybe(0.6, { key: pick(["a", "b", "c"]) }), ...maybe(0.2, { expires: "2d" }) };
          const { id } = await chat.remember({ content, ...more, ...maybe(0.5, { claimedAuthority }) });
          wordOf.set(id, words[i]);
        }
      },
      wait: () => clock.advance(1.5),
      revoke: async () => incidents.push((await custody.revoke({ id: await someId(), reason })).id),
      erase: async () => custody.erase({ id: await someId(), reason }),
      async lift() {
        if (incidents.length > 0) await custody.incidents.lift(incidents.shift(), { reason }).then(() => met("lifted"));
      },
    };

    async function check() {
      const all = await records();
      const wordsOf = (some) => some.map(({ id }) => wordOf.get(id)).sort();
      const current = wordsOf(all.filter(({ status }) => status === "live"));
      const withdrawn = all.filter(({ status }) => status !== "live");
      const distinctIn = (texts) => [...new Set(markersIn(texts.join(" ")))].sort();
      for (const { status } of withdrawn) met(status);

      const hits = await custody.recall("item", { ...view, limit: 1000 });
      expect(distinctIn(hits.map((hit) => JSON.stringify(hit))), "what is recalled").toEqual(current);
      if (hits.some((hit) => hit.content !== all.find(({ id }) => id === hit.id).content)) met("cut");
      await custody.mirrors.sync();
      expect(distinctIn(mirror.texts()), "what the mirror holds").toEqual(current);
      expect(mirror.copies, "one copy of each").toHaveLength(current.length);

      const gone = pick<any>(withdrawn);
      if (!gone) return;
      const word = wordOf.get(gone.id);
      const sameKey = all.filter(({ key }) => gone.status === "superseded" && key === gone.key).map(({ id }) => id);
      const matched = await custody.recall(word, view);
      expect(
        matched.filter(({ id }) => !sameKey.includes(id)),
        "what its word finds",
      ).toEqual([]);
      const chat = newChat();
      await chat.recall("item", { limit: 1000 });
      expect((await chat.plan([{ op: "ship", input: { to: word } }], { operations })).status).toBe("refused");
    }

    for (const move of ["say", ...times(14, () => weighted({ say: 5, wait: 2, revoke: 3, erase: 1, lift: 1 }))]) {
      clock.advance(0.001);
      await moves[move]();
      await check();
    }
    expect((await custody.verify()).problem).toBeNull();
    await custody.close();
  });
});
