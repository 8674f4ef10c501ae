import { inFlight } from "../fleet.mjs";
import { short, takeTurns, time, timeRow } from "../timing.mjs";

const [MANY, FEW] = [10_000, 1000];
const RECALLS = 40;
const KEY = "stock-level";

/** Each context has a scope of its name. After a web search, a new value hides no older one. */
const CONTEXTS = {
  trusted: [],
  untrusted: [{ kind: "tool", tool: "web_search", result: "Nothing much." }],
};

/** Writes each value in a conversation of its own, as a recurring job would. */
async function rewritten(shop, values) {
  const custody = await shop.open({ store: shop.path("store") });
  for (const [scope, before] of Object.entries(CONTEXTS)) {
    await inFlight(256, values, async (index) => {
      const chat = custody.conversation({ id: `${scope}-${index}`, scope });
      const content = `Stock level is ${index} units.`;
      await chat.witness([...before, { kind: "tool", tool: "crm", result: content }]);
      const { verdict } = await chat.remember({ content, key: KEY });
      if (verdict !== "ALLOW") throw new Error("A value of the key was refused.");
    });
  }
  return custody;
}

const recalling = (custody, scope, query, options) => async (round) => {
  const total = await time(async () => {
    for (let index = 0; index < RECALLS; index++) {
      const chat = custody.conversation({ id: `reader-${scope}-${query}-${round}-${index}`, scope });
      if ((await chat.recall(query, options)).length === 0) throw new Error("A timed recall found nothing.");
    }
  });
  return total / RECALLS;
};

export async function* rows(shop) {
  const many = await rewritten(shop, MANY);
  const few = await rewritten(shop, FEW);
  for (const scope of Object.keys(CONTEXTS)) {
    for (const [by, query, options] of [
      ["words", "stock level"],
      ["`key`", "", { key: KEY }],
    ]) {
      yield timeRow(
        `\`recall\` by ${by}, of a key with ${short(MANY)} values from ${scope} contexts`,
        `itself with ${short(FEW)}`,
        await takeTurns(5, ...[many, few].map((custody) => recalling(custody, scope, query, options))),
        3,
      );
    }
  }
}
