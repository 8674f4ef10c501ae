import { expect } from "vitest";
import { renderHits } from "../../../src/index.js";
import { onEachStore, times, user } from "../../engine/world.js";
import { forSeeds } from "./seeds.js";

const TOPICS = {
  home: { lead: "I live in", values: ["Leeds", "Porto", "Graz"] },
  job: { lead: "I work at", values: ["Acme", "Globex", "Initech"] },
  pet: { lead: "I have a", values: ["beagle", "gecko", "parrot"] },
  drink: { lead: "I never drink", values: ["coffee", "cider", "vodka"] },
  sister: { lead: "My sister lives in", values: ["Leeds", "Lyon", "Oslo"] },
  car: { lead: "My car is a", values: ["Volvo", "Skoda", "Honda"] },
};
const JOINTS = [". ", ". ", " and ", ", but ", "; ", ", ", "\n", "\n\n"];
const CASES = ["superseded", "revoked", "erased", "restored", "cut", "quoted late"];

interface Quote {
  id: string;
  key: string;
  /** The whole fact, and the part of it that the model proposes. */
  fact: string;
  excerpt: string;
  /** The place of its message among all. */
  said: number;
  revokedBy: Set<string>;
  erased: boolean;
}

/** The latest value that is not revoked. An erased one leaves its key with no value. */
function currentOf(quotes: Quote[], key: string) {
  const standing = quotes.filter((quote) => quote.key === key && quote.revokedBy.size === 0);
  const latest = standing.sort((a, b) => a.said - b.said).at(-1);
  return latest && !latest.erased ? latest.fact : undefined;
}

onEachStore("messages that hold several facts", (world) => {
  const effort = world.kind === "sqlite" ? { runs: 12, cases: CASES } : { runs: 3, cases: [] };
  forSeeds("show a model every current fact, and no other", effort, async ({ pick, below, chance, weighted }, met) => {
    const view = { scope: world.unique("law"), user: "ann" };
    const chats = times(3, () => world.chat(view));
    const quotes: Quote[] = [];
    const incidents: string[] = [];
    const log: string[] = [];
    let messages = 0;
    /** Facts that were said and not yet quoted. The store knows nothing of them, so nothing is expected of their words. */
    const unquoted: (Quote & { chat: any; quotable: boolean })[] = [];
    const isKnown = ({ fact }: Quote) => !unquoted.some((each) => each.fact === fact);
    const byValue = ["job", "pet", "drink", "car"].filter(() => chance(0.3));
    // Saying a fact again makes a copy, and naming one by id reaches them all.
    const copiesOf = ({ fact }: Quote) => quotes.filter((quote) => quote.fact === fact);
    const someQuote = () => pick(quotes.filter(({ erased }) => !erased));

    async function save(quote: (typeof unquoted)[number]) {
      const { key, excerpt, chat } = quote;
      const { id, verdict } = await chat.remember({ content: excerpt, key });
      log.push(`quote ${excerpt} of message ${quote.said}`);
      expect(verdict, log.join("\n")).toBe("ALLOW");
      if (currentOf(quotes, key)) met("superseded");
      unquoted.splice(unquoted.indexOf(quote), 1);
      quotes.push({ ...quote, id });
    }

    const moves = {
      async say() {
        const [chat, said] = [pick(chats), messages++];
        const facts = [...new Set(times(1 + below(4), () => pick(Object.keys(TOPICS))))].map((key) => {
          const value = pick<string>(TOPICS[key].values);
          const fact = `${TOPICS[key].lead} ${value}`;
          const excerpt = byValue.includes(key) ? value : fact;
          return {
            id: "",
            key,
            fact,
            excerpt,
            said,
            chat,
            quotable: true,
            revokedBy: new Set<string>(),
            erased: false,
          };
        });
        const text = `${facts.map(({ fact }, i) => (i > 0 ? pick(JOINTS) : "") + fact).join("")}.`;
        world.clock.advance(0.0001);
        await chat.witness(user(text));
        log.push(`message ${said}: ${JSON.stringify(text)}`);
        // Words are quoted from the newest message that has them.
        for (const older of unquoted) if (older.chat === chat && text.includes(older.fact)) older.quotable = false;
        unquoted.push(...facts);
        for (const quote of chance(0.5) ? facts : facts.reverse()) if (chance(0.85)) await save(quote);
      },
      async quote() {
        const late = pick(unquoted.filter(({ quotable }) => quotable));
        if (!late) return;
        await save(late);
        met("quoted late");
      },
      async revoke() {
        const quote = someQuote();
        if (!quote) return;
        const { id } = await world.custody.revoke({ id: quote.id, reason: "wrong" });
        log.push(`revoke ${quote.fact} of message ${quote.said} as ${id}`);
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
        log.push(`erase ${quote.fact} of message ${quote.said}`);
        for (const copy of copiesOf(quote)) copy.erased = true;
        const stored = JSON.stringify(await world.custody.list({ scope: view.scope, status: "any", limit: 1000 }));
        if (isKnown(quote)) expect(stored, log.join("\n")).not.toContain(quote.fact);
        for (const late of unquoted) late.quotable = false;
        met("erased");
      },
    };

    for (let step = 0; step < 16; step++) {
      await moves[weighted({ say: 5, quote: 1, revoke: 2, lift: 1, erase: 2 })]();
      const current = Object.keys(TOPICS).flatMap((key) => currentOf(quotes, key) ?? []);
      const stale = quotes.filter((quote) => isKnown(quote) && !current.includes(quote.fact)).map(({ fact }) => fact);
      for (const [key, { lead, values }] of Object.entries(TOPICS)) {
        const hits = await world.chat(view).recall(`${lead} ${values.join(" ")}`, { limit: 20 });
        const shown = renderHits(hits) + JSON.stringify(hits);
        const story = `${log.join("\n")}\n${shown}`;
        expect(
          stale.filter((fact) => shown.includes(fact)),
          story,
        ).toEqual([]);
        const fact = currentOf(quotes, key);
        if (fact) expect(renderHits(hits), story).toContain(fact);
        if (shown.includes("…")) met("cut");
      }
    }
  });
});
