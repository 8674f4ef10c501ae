import { expect } from "vitest";
import { renderHits } from "../../../src/index.js";
import { onEachStore, times, user } from "../../engine/world.js";
import { forSeeds } from "./seeds.js";

const TOPICS = {
  home: { lead: "I live in", values: ["Leeds", "Porto", "Graz"] },
  job: { lead: "I work at", values: ["Acme", "Globex", "Initech"] },
  pet: { lead: "I have a", values: ["beagle", "gecko", "parrot"] },
  drink: { lead: "I never drink", values: ["coffee", "cider", "vodka"] },
  car: { lead: "My car is a", values: ["Volvo", "Skoda", "Honda"] },
};
const JOINTS = [". ", ". ", " and ", ", but ", "; ", "\n", "\n\n"];
const CASES = ["superseded", "revoked", "erased", "restored", "cut"];

interface Quote {
  id: string;
  key: string;
  value: string;
  /** The place of its message among all. */
  said: number;
  revokedBy: Set<string>;
  erased: boolean;
}

/** The latest value that is not revoked. An erased one leaves its key with no value. */
function currentOf(quotes: Quote[], key: string) {
  const standing = quotes.filter((quote) => quote.key === key && quote.revokedBy.size === 0);
  const latest = standing.sort((a, b) => a.said - b.said).at(-1);
  return latest && !latest.erased ? latest.value : undefined;
}

onEachStore("messages that hold several facts", (world) => {
  const runs = world.kind === "sqlite" ? 25 : 5;
  forSeeds(
    "show a model every current fact, and no other",
    { runs, cases: CASES },
    async ({ pick, below, chance, weighted }, met) => {
      const view = { scope: world.unique("law"), user: "ann" };
      const chats = times(3, () => world.chat(view));
      const quotes: Quote[] = [];
      const incidents: string[] = [];
      const log: string[] = [];
      let messages = 0;
      // Saying a fact again makes a copy, and naming one by id reaches them all.
      const copiesOf = ({ value }: Quote) => quotes.filter((quote) => quote.value === value);
      const someQuote = () => pick(quotes.filter(({ erased }) => !erased));

      const moves = {
        async say() {
          const keys = [...new Set(times(1 + below(4), () => pick(Object.keys(TOPICS))))];
          const facts = keys.map((key) => ({ key, value: pick<string>(TOPICS[key].values), order: below(100) }));
          const wordsOf = ({ key, value }) => `${TOPICS[key].lead} ${value}`;
          const text = `${facts.map((fact, i) => (i > 0 ? pick(JOINTS) : "") + wordsOf(fact)).join("")}.`;
          const [chat, said] = [pick(chats), messages++];
          world.clock.advance(0.0001);
          await chat.witness(user(text));
          log.push(JSON.stringify(text));
          for (const { key, value } of facts.sort((a, b) => a.order - b.order)) {
            const claim = chance(0.5) ? { source: "user" } : {};
            const { id, verdict } = await chat.remember({ content: wordsOf({ key, value }), key, ...claim });
            expect(verdict).toBe("ALLOW");
            if (currentOf(quotes, key)) met("superseded");
            quotes.push({ id, key, value, said, revokedBy: new Set(), erased: false });
          }
        },
        async revoke() {
          const quote = someQuote();
          if (!quote) return;
          const { id } = await world.custody.revoke({ id: quote.id, reason: "wrong" });
          log.push(`revoke ${quote.value} of message ${quote.said} as ${id}`);
          for (const copy of copiesOf(quote)) if (!copy.erased) copy.revokedBy.add(id);
          if (!incidents.includes(id)) incidents.push(id);
          met("revoked");
        },
        async lift() {
          const [id] = incidents.splice(below(incidents.length), 1);
          if (!id) return;
          await world.custody.incidents.lift(id, { reason: "right after all" });
          log.push(`lift ${id}`);
          for (const quote of quotes) quote.revokedBy.delete(id);
          met("restored");
        },
        async erase() {
          const quote = someQuote();
          if (!quote) return;
          await world.custody.erase({ id: quote.id, reason: "asked" });
          log.push(`erase ${quote.value} of message ${quote.said}`);
          for (const copy of copiesOf(quote)) copy.erased = true;
          const stored = JSON.stringify(await world.custody.list({ scope: view.scope, status: "any", limit: 1000 }));
          expect(stored, log.join("\n")).not.toContain(quote.value);
          met("erased");
        },
      };

      for (let step = 0; step < 16; step++) {
        await moves[weighted({ say: 5, revoke: 2, lift: 1, erase: 2 })]();
        const current = Object.keys(TOPICS).flatMap((key) => currentOf(quotes, key) ?? []);
        const stale = quotes.map(({ value }) => value).filter((value) => !current.includes(value));
        for (const [key, { lead, values }] of Object.entries(TOPICS)) {
          const hits = await world.chat(view).recall(`${lead} ${values.join(" ")}`, { limit: 20 });
          const shown = renderHits(hits) + JSON.stringify(hits);
          const story = `${log.join("\n")}\n${shown}`;
          expect(
            stale.filter((value) => shown.includes(value)),
            story,
          ).toEqual([]);
          const value = currentOf(quotes, key);
          if (value) expect(renderHits(hits), story).toContain(`${lead} ${value}`);
          if (shown.includes("…")) met("cut");
        }
      }
    },
  );
});
