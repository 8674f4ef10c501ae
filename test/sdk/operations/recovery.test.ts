import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { describe, expect, test, vi } from "vitest";
import { openEngine } from "../../../src/engine/engine.js";
import { guardTool } from "../../../src/index.js";
import { custodyOver } from "../../../src/sdk/handle.js";
import { fakeClock, STORES } from "../../support/stores.js";
import { CHAT, take, withBank } from "./support.js";

const WORKER = fileURLToPath(new URL("worker.mjs", import.meta.url));
const steps = [take(10), take(20)];
const spawnWorker = ({ store, place }, killAt?) =>
  promisify(execFile)(process.execPath, [WORKER, JSON.stringify({ store, place, chat: CHAT, steps, killAt })]);

function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { open, opened };
}

describe.each(STORES)("on %s", (kind) => {
  test.each([
    ["after the intent", "aborted", 100],
    ["inside the host's transaction", "aborted", 100],
    ["after the host's commit", "applied", 70],
  ])("a kill %s ends as %s", async (point, status, balance) => {
    const world = await withBank(kind);
    const { custody, chat, bank, reopen } = world;
    await expect(spawnWorker(world, point)).rejects.toMatchObject({ signal: "SIGKILL" });
    expect((await custody.status()).actions.applying).toBe(1);
    expect(await custody.actions.recover()).toEqual([]);
    expect(await (await reopen({ operations: [] })).actions.recover({ force: true })).toEqual([]);
    expect(await custody.actions.recover({ force: true })).toMatchObject([{ status }]);
    expect(await bank.balance()).toBe(balance);
    const [last] = (await custody.ledger.entries({ order: "newest", limit: 1 })).items;
    expect(JSON.parse(last)).toMatchObject({ type: "outcome", change: { plans: [{ state: status }] } });
    expect((await (await chat.plan(steps)).apply()).results).toEqual([{ left: 90 }, { left: 70 }]);
    expect(await bank.balance()).toBe(70);
    expect(await custody.verify()).toMatchObject({ ok: true });
  });

  test("the same request from several processes at once has one effect, and one result", async () => {
    const world = await withBank(kind);
    const outcomes = (await Promise.all([1, 2, 3].map(() => spawnWorker(world)))).map(({ stdout }) =>
      JSON.parse(stdout),
    );
    expect(outcomes.map(({ results }) => results)).toEqual(Array(3).fill([{ left: 90 }, { left: 70 }]));
    expect([outcomes.filter(({ repeat }) => !repeat).length, await world.bank.balance()]).toEqual([1, 70]);
  });

  test("an overdue worker is fenced off", async () => {
    const clock = fakeClock();
    const { custody, chat, bank, reopen } = await withBank(kind, { clock });
    const { id } = await chat.plan(steps);
    const [stalled, released] = [gate(), gate()];
    const transaction = async (work) => {
      stalled.open();
      await released.opened;
      return bank.host.transaction(work);
    };
    const slow = (await reopen({ host: { ...bank.host, transaction } })).actions.resume(id);
    await stalled.opened;
    clock.advance(1);
    expect((await custody.actions.resume(id)).status).toBe("aborted");
    released.open();
    expect([(await slow).status, await bank.balance()]).toEqual(["aborted", 100]);
  });

  test("a commit whose answer is lost is found by its receipt", async () => {
    const { chat, bank, reopen } = await withBank(kind);
    const { id } = await chat.plan(steps);
    const transaction = vi.fn(bank.host.transaction).mockImplementationOnce(async (work) => {
      await bank.host.transaction(work);
      throw new Error("connection reset");
    });
    const outcome = await (await reopen({ host: { ...bank.host, transaction } })).actions.resume(id);
    expect([outcome.status, await bank.balance()]).toEqual(["applied", 70]);
  });

  test("an outside call runs once, is never retried blindly, and is settled late or by hand", async () => {
    const { custody, chat } = await withBank(kind);
    const send = (to, execute, guard = {}) =>
      chat.act(
        { op: "send", input: { to } },
        { operations: [guardTool("send", { review: "never", ...guard }, execute)] },
      );
    const sent = vi.fn(async (_input, { key }) => key);
    const [a, b] = await Promise.all([send("a", sent), send("a", sent)]);
    expect([a.result, b.result]).toEqual(Array(2).fill(sent.mock.calls[0][1].key));
    expect((await send("b", sent, { check: () => "Not allowed." })).problems).toEqual(["Not allowed."]);

    const answered = gate();
    const slow = await send("c", () => answered.opened, { timeout: 20 });
    expect([slow.status, (await send("c", sent)).status]).toEqual(["unknown", "unknown"]);
    answered.open("at last");
    await vi.waitFor(async () => expect((await custody.actions.show(slow.plan)).status).toBe("applied"));
    expect(sent).toHaveBeenCalledTimes(1);

    const broken = await send("d", () => Promise.reject(new Error("socket hang up")));
    expect((await custody.status()).actions.unknown).toBe(1);
    await custody.actions.settle(broken.plan, { status: "failed", reason: "not in the provider's log" });
    expect((await send("d", sent)).ok).toBe(true);
    const mixed = await chat.plan([take(1), { op: "send", input: {} }], { operations: [guardTool("send", {}, sent)] });
    expect(mixed.problems).toMatchObject([{ step: 1, rule: "invalid" }]);
    expect(await custody.verify()).toMatchObject({ ok: true });
  });
});

test("a result that cannot be witnessed is not reported as a call that did nothing", async () => {
  const { bank, store } = await withBank("sqlite");
  const engine = await openEngine(store);
  const call: any = (name, input) =>
    name === "conversation.witness" ? Promise.reject(new Error("Nothing was written.")) : engine.as()(name, input);
  const custody = custodyOver(call, engine.close, bank);
  const error = await custody
    .conversation(CHAT)
    .act(take(10))
    .catch((thrown) => thrown);
  await custody.close();
  expect([error.code, error.message, await bank.balance()]).toEqual([
    "outcome-unknown",
    expect.stringContaining("ended as applied"),
    90,
  ]);
});
