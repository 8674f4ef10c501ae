import { textSource } from "../text.mjs";
import { and, median, short, time, timeRow } from "../timing.mjs";

const TARGET = 5;
const ROUNDS = 40;
const EVENTS_PER_CALL = 5000;

const SHAPES = [
  { name: "30M characters", events: 750, eventLength: 40_000 },
  { name: "200,000 events", events: 200_000, eventLength: 1 },
];

const eventOf = (text, n) => (n % 2 ? { kind: "user", text } : { kind: "tool", tool: "crm", result: text });

/** A conversation in a scope of its own, with some of its sentences from start to end. */
async function conversationOf(custody, text, count, eventLength) {
  const chat = custody.conversation({ id: "long", scope: `acme/${count}` });
  const quotes = [];
  const events = Array.from({ length: count }, (_, n) => {
    let body = text.sentence();
    if (n % Math.floor(count / (ROUNDS + 1)) === 0) quotes.push(body);
    while (body.length < eventLength) body += `\n\n${text.sentence()}`;
    return eventOf(body, n);
  });
  while (events.length > 0) await chat.witness(events.splice(0, EVENTS_PER_CALL));
  return { chat, quotes, times: { quote: [], ownWords: [], witness: [], recall: [] } };
}

async function remember(chat, proposal) {
  const { verdict, reason } = await chat.remember(proposal);
  if (verdict !== "ALLOW") throw new Error(reason);
}

/** All four conversations share one handle and take turns. Before each call, it and another handle serve a short one. */
export async function* rows(shop) {
  const store = shop.path("store");
  const [custody, other] = [await shop.open({ store }), await shop.open({ store })];
  const text = textSource(shop.seed);
  const pairs = [];
  for (const { events, eventLength } of SHAPES)
    pairs.push([
      await conversationOf(custody, text, events, eventLength),
      await conversationOf(custody, text, events / 10, eventLength),
    ]);

  for (let round = 0; round <= ROUNDS; round++) {
    for (const { chat, quotes, times } of pairs.flat()) {
      const calls = {
        quote: () => remember(chat, { content: quotes[round] }),
        ownWords: () => remember(chat, { content: text.sentence() }),
        witness: () => chat.witness(eventOf(text.sentence(), round)),
        recall: () => chat.recall(quotes[round]),
      };
      for (const [name, call] of Object.entries(calls)) {
        for (const handle of [custody, other])
          await handle.conversation({ id: `short-${round}`, scope: "acme" }).witness(eventOf(text.sentence(), 1));
        const took = await time(call);
        if (round > 0) times[name].push(took);
      }
    }
  }

  for (const [index, { name }] of SHAPES.entries()) {
    const medians = (call) => pairs[index].map(({ times }) => median(times[call]));
    const ratios = ["quote", "witness", "recall"].map(medians).map(([long, tenth]) => long / tenth);
    const work = `\`remember\` of own words, in a conversation of ${name}, between other chats' calls`;
    yield and(
      timeRow(work, "one a tenth the size", medians("ownWords"), TARGET),
      `a quote ${short(ratios[0])}×, \`witness\` ${short(ratios[1])}×, \`recall\` ${short(ratios[2])}×`,
      "each of them",
      ratios.every((ratio) => ratio <= TARGET),
    );
  }
}
