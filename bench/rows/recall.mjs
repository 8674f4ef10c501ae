import { spawnSync } from "node:child_process";
import { LARGE_SCOPE, SMALL_SCOPE } from "../fleet.mjs";
import { textSource } from "../text.mjs";
import { and, short, takeTurns, time, timeRow } from "../timing.mjs";
import { COMMAND, runNode } from "../workshop.mjs";

const QUERIES = 100;

/** The mean time of a query. Every side is asked the same questions in the same round. */
const asking = (seed, ask) => async (round) => {
  const questions = Array.from({ length: QUERIES }, textSource(seed * 100 + round).question);
  const total = await time(async () => {
    for (const [index, question] of questions.entries()) await ask(question, `${round}-${index}`);
  });
  return total / QUERIES;
};

const recalling = (custody, scope) => (question, id) =>
  custody.conversation({ id: `reader-${id}`, scope }).recall(question);

async function plainSearch(shop, custody) {
  const database = shop.bareSqlite();
  database.exec("CREATE VIRTUAL TABLE plain USING fts5(body); BEGIN");
  const insert = database.prepare("INSERT INTO plain VALUES (?)");
  let rows = 0;
  for (let after; after !== null; ) {
    const page = await custody.list({ scope: LARGE_SCOPE, limit: 10_000, after });
    for (const { content } of page.items) rows += insert.run(content).changes;
    after = page.next;
  }
  database.exec("COMMIT");
  const search = database.prepare("SELECT rowid, body FROM plain WHERE plain MATCH ? ORDER BY rank LIMIT 10");
  // The baseline is spared the function words, which would make it some ten times slower.
  return {
    rows,
    ask: (question) =>
      search.all(
        question
          .match(/\w+/g)
          .filter((_, i) => i !== 0 && i !== 2)
          .map((word) => `"${word}"`)
          .join(" OR "),
      ),
  };
}

const OPEN_AND_RECALL = `
  import { openCustody } from "agent-custody";
  const [store, scope, question] = process.argv.slice(1);
  const custody = await openCustody({ store });
  await custody.conversation({ id: String(process.pid), scope }).recall(question);
  await custody.close();`;

export async function* rows(shop) {
  const { seed, size } = shop;
  const [largeStore, smallStore, emptyStore] = [
    await shop.filled(size),
    await shop.filled(10_000),
    await shop.filled(0),
  ];
  const { question } = textSource(seed);

  let megabytes = 0;
  const opening = (store) => () => {
    const run = runNode(["--input-type=module", "-e", OPEN_AND_RECALL, store, SMALL_SCOPE, question()]);
    megabytes = Math.max(megabytes, run.megabytes);
    return run.ms;
  };
  const opened = timeRow(
    `open a store of ${short(size)}, then recall`,
    "an empty store",
    await takeTurns(9, opening(largeStore), opening(emptyStore)),
    1.5,
  );
  yield and(opened, `${short(megabytes)} MB`, "under 150 MB", megabytes < 150);

  const whole = (args) => () =>
    time(() => {
      if (spawnSync(process.execPath, args()).status !== 0) throw new Error("The command failed.");
    });
  const command = () => [COMMAND, "recall", question(), "--scope", SMALL_SCOPE, "--store", largeStore];
  yield timeRow(
    "`custody recall`, whole process",
    "`node -e 0`",
    await takeTurns(
      15,
      whole(command),
      whole(() => ["-e", "0"]),
    ),
    4,
  );

  const [large, small] = [await shop.open({ store: largeStore }), await shop.open({ store: smallStore })];
  const sizes = await takeTurns(
    5,
    asking(seed, recalling(large, SMALL_SCOPE)),
    asking(seed, recalling(small, SMALL_SCOPE)),
  );
  yield timeRow(`\`recall\`, 1,000 in scope, ${short(size)} stored`, "itself with 10,000 stored", sizes, 2);

  const plain = await plainSearch(shop, large);
  const searches = await takeTurns(5, asking(seed, recalling(large, LARGE_SCOPE)), asking(seed, plain.ask));
  yield timeRow(`\`recall\`, ${short(plain.rows)} in scope`, "a plain FTS5 query on those rows", searches, 1);
}
