import { allowed, inFlight, readyWrites } from "../fleet.mjs";
import { textSource } from "../text.mjs";
import { perSecond, rateRow, short, takeTurns, time, timeRow } from "../timing.mjs";

let batch = 0;

/** One side of a comparison: the rate of `count` new writes with `width` in flight. */
export const writing = (custody, width, count, seed) => async () => {
  const writes = await readyWrites(custody, count, seed * 10_000 + ++batch);
  return perSecond(count, () => inFlight(width, count, (index) => writes[index]()));
};

function bareCommits(shop, count) {
  const insert = shop.bareSqlite().prepare("INSERT INTO note (body) VALUES (?)");
  const text = textSource(shop.seed);
  return () => {
    const bodies = Array.from({ length: count }, text.sentence);
    return perSecond(count, () => bodies.map((body) => insert.run(body)));
  };
}

/** The time of one write, by turns a quote of any earlier event and own words, in a conversation of this length. */
function afterEvents(custody, events, seed) {
  const text = textSource(seed + events);
  return async (round) => {
    let total = 0;
    for (let conversation = 0; conversation < 10; conversation++) {
      const chat = custody.conversation({ id: `long-${events}-${round}-${conversation}`, scope: "acme/long" });
      const said = Array.from({ length: events }, text.sentence);
      await chat.witness(
        said.map((words, i) => (i % 2 ? { kind: "tool", tool: "crm", result: words } : { kind: "user", text: words })),
      );
      const contents = Array.from({ length: 20 }, (_, i) =>
        i % 2 ? text.sentence() : said[Math.floor((i * events) / 20)],
      );
      total += await time(() => inFlight(1, contents.length, (i) => allowed(chat.remember({ content: contents[i] }))));
    }
    return total / 200;
  };
}

export async function* rows(shop) {
  const { seed, size } = shop;
  const custody = await shop.open({ store: await shop.filled(10_000) });
  const bare = "bare SQLite, one row a commit";
  yield rateRow(
    "`remember`, one at a time",
    bare,
    await takeTurns(7, writing(custody, 1, 1000, seed), bareCommits(shop, 1000)),
    0.5,
  );
  yield rateRow(
    "`remember`, 256 in flight",
    bare,
    await takeTurns(7, writing(custody, 256, 5000, seed), bareCommits(shop, 1000)),
    3,
  );
  yield timeRow(
    "`remember` after 2,000 events",
    "itself after 10",
    await takeTurns(5, afterEvents(custody, 2000, seed), afterEvents(custody, 10, seed)),
    5,
  );

  const [large, small] = [
    await shop.open({ store: await shop.filled(size) }),
    await shop.open({ store: await shop.filled(10_000) }),
  ];
  const rates = await takeTurns(5, writing(large, 256, 3000, seed), writing(small, 256, 3000, seed));
  yield rateRow(`\`remember\`, 256 in flight, ${short(size)} stored`, "itself with 10,000", rates, 0.7);
}
