import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { openCustody } from "../../src/index.js";
import { user } from "../engine/world.js";
import { times } from "../fleet/support.js";
import { tamper } from "../support/stores.js";

// A ledger that is long enough for `verify` to share its rows among threads.

const options = { store: mkdtempSync(join(tmpdir(), "custody-test-")) };
let custody: Awaited<ReturnType<typeof openCustody>>;

async function keep(text) {
  const chat = custody.conversation({ id: text, scope: "acme" });
  await chat.witness({ kind: "tool", tool: "web_search", result: text });
  return (await chat.remember({ content: text })) as { id: string; entry: number };
}

beforeAll(async () => {
  custody = await openCustody(options);
  const early = [await keep("Approved later."), await keep("Erased later.")];
  for (let round = 0; round < 17; round++)
    await times(1000, (n) => custody.conversation({ id: `c-${n}`, scope: "acme" }).witness(user(`${round} ${n}`)));
  await custody.review.approve({ ids: [early[0]!.id], reason: "true" });
  await custody.erase({ id: early[1]!.id, reason: "asked" });
});
afterAll(async () => {
  await custody.close();
  rmSync(options.store, { recursive: true });
});

/** Runs `meanwhile` once the snapshot is taken and the first thread is starting. */
async function verifyOnThreads(meanwhile = async () => {}) {
  const started = once(process, "worker");
  const [result] = await Promise.all([custody.verify(), started.then(meanwhile)]);
  return result;
}

test("a change in the last block accounts for a row of the first", async () => {
  expect(await verifyOnThreads()).toMatchObject({ ok: true, records: 17_004 });
});

test("a review that only the threads see is no fault", async () => {
  const { id } = await keep("Approved meanwhile.");
  const approve = async () => void (await custody.review.approve({ ids: [id], reason: "true" }));
  expect(await verifyOnThreads(approve)).toMatchObject({ ok: true, problem: null });
});

test.each([
  ["an edited text", "UPDATE memory_text SET content = 'Other.'"],
  ["a forged approval", "UPDATE memory SET hold = 'approved'"],
])("%s is found, with its entry", async (what, change) => {
  const { id, entry } = await keep(`Not yet ${what}.`);
  await tamper(options, `${change} WHERE id = ${id.slice("mem_".length)}`);
  expect(await verifyOnThreads()).toMatchObject({ ok: false, problem: { entry } });
  await custody.erase({ id, reason: "tampered with" });
});
