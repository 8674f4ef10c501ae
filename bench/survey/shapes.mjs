import { allowed, fill, inFlight, SMALL_SCOPE } from "../fleet.mjs";
import { textSource } from "../text.mjs";
import { time } from "../timing.mjs";
import { typical } from "./stopwatch.mjs";

async function* hugeResults(custody, text) {
  const rows = () => Array.from({ length: 8000 }, (_, id) => ({ id, note: text.sentence() }));
  const results = Array.from({ length: 5 }, rows);
  const chat = (i) => custody.conversation({ id: `huge-${i}`, scope: "huge" });
  yield [
    "witness a 1 MB result",
    await typical(5, (i) => chat(i).witness({ kind: "tool", tool: "crm", result: results[i] })),
  ];
  yield ["first quote from it", await typical(5, (i) => allowed(chat(i).remember({ content: results[i][7000].note })))];
  yield [
    "later quotes from it",
    await typical(20, (i) => allowed(chat(0).remember({ content: results[0][i * 300].note }))),
  ];
}

async function* longConversation(custody, other, text) {
  const options = { id: "long", scope: "long" };
  const said = Array.from({ length: 2000 }, text.sentence);
  await custody.conversation(options).witness(said.map((words) => ({ kind: "user", text: words })));
  yield [
    "first write of another process after 2,000 events",
    await time(() => allowed(other.conversation(options).remember({ content: said[0] }))),
  ];
  const byTurns = (i) =>
    allowed((i % 2 ? other : custody).conversation(options).remember({ content: said[1 + i * 10] }));
  yield ["writes by turns of two processes, after that", await typical(100, byTurns)];
}

async function* deepChain(custody, text) {
  let id;
  for (let depth = 0; depth < 1000; depth++) {
    const chat = custody.conversation({ id: `link-${depth}`, scope: "chain" });
    await chat.witness(
      id ? { kind: "recall", hits: [{ id }] } : { kind: "tool", tool: "wiki", result: text.sentence() },
    );
    ({ id } = await chat.remember({ content: text.sentence() }));
  }
  yield ["why, at the end of a chain 1,000 deep", await time(() => custody.why(id))];
  yield ["revoke that chain", await time(() => custody.revoke({ tool: "wiki", scope: "chain", reason: "survey" }))];
}

async function* everyday(custody, text, setting, options = { scope: SMALL_SCOPE }) {
  const chat = (i) => custody.conversation({ id: `${setting}-${i % 10}`, ...options });
  yield [`remember, ${setting}`, await typical(200, (i) => allowed(chat(i).remember({ content: text.sentence() })))];
  yield [`recall, ${setting}`, await typical(50, (i) => chat(i).recall(text.question()))];
}

/** Times the shapes of data that the targets were not tuned to, in milliseconds. `open` gives two handles on a new store. */
export async function* timeShapes(open, seed, size) {
  const text = textSource(seed);
  const [custody, other] = await open();
  yield* hugeResults(custody, text);
  yield* longConversation(custody, other, text);
  yield* deepChain(custody, text);

  await fill(custody, size, seed, { scopes: size / 10 });
  yield* everyday(custody, text, "reading thousands of tiny scopes", { scope: "acme/reader", reads: ["acme/*"] });
  await inFlight(1, 100, (i) => custody.revoke({ conversation: `c-${seed}-${i * 7}`, reason: "survey" }));
  yield* everyday(custody, text, "100 standing incidents");

  const [huge] = await open();
  await fill(huge, size, seed, { scopes: 1 });
  yield* everyday(huge, text, "one huge scope", { scope: "acme/team-0" });
  const [chinese] = await open();
  await fill(chinese, size, seed, { script: "han", scopes: 1 });
  yield* everyday(chinese, textSource(seed + 1, "han"), "one huge scope in Chinese", { scope: "acme/team-0" });
}
