import { expect, test } from "vitest";
import { guardTool } from "../../../src/index.js";
import { newStore, open, POLICY } from "../../support/stores.js";
import { CHAT } from "./support.js";

const CASES = [
  ["Refund $19.90, please.", 19.9, true],
  ['{"total": 19.90, "currency": "USD"}', 19.9, true],
  ['{"total": "20.00"}', 20, true],
  ["It cost 1,250.50 in all.", 1250.5, true],
  ["It cost 1250.00.", 1250, true],
  ["It cost $1,250.", 1250, true],
  ["It weighs 1,250 kg.", 1250, false],
  ["It cost 1,250.00.", 250, false],
  ["It cost 1,250 euros.", 250, false],
  ["It cost 12,500.", 12, false],
  ["It cost $1,250,000.", 1250, false],
  ["It cost $1,250.50.", 1250, false],
  ["It cost 119.90 or 19.905.", 19.9, false],
  ["Use Python 3.10 here.", "3.1", false],
] as const;

test("a number is witnessed by a price with cents or thousands, and a string only by itself", async () => {
  const operations = [guardTool("refund", { witnessed: { amount: ["user"] } }, () => "done")];
  const custody = await open({ ...newStore(), policy: POLICY, operations });
  for (const [i, [text, amount, passes]] of CASES.entries()) {
    const chat = custody.conversation({ ...CHAT, id: `c-${i}` });
    await chat.witness({ kind: "user", text });
    expect((await chat.act({ op: "refund", input: { amount } })).ok, `${amount} in ${text}`).toBe(passes);
  }
});
