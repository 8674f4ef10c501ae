import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { MIRROR_LIMITS } from "../../../src/api/mirrors.js";
import { openEngine } from "../../../src/engine/engine.js";
import { everyByte } from "../../engine/world.js";
import { fakeClock, POLICY, STORES, tamper } from "../../support/stores.js";
import { chatIn, contents, keep, listMirror, pair, reason, scope, statusOf } from "./support.js";

const MINUTE = 1 / 1440;
const live = async (custody) => contents((await custody.list({ limit: 1000 })).items).sort();

const notes = (custody, count) =>
  custody.importConversation({
    conversation: { id: "many", scope },
    steps: Array.from({ length: count }, (_, i) => ({ kind: "user", text: `Note ${i}.` })),
    keep: ["user"],
  });

/** A worker that is driven by hand, so that it can stop between any two steps. */
async function byHand(store, use) {
  const engine = await openEngine(store);
  try {
    await engine.as()("mirrors.attach", { name: "list" });
    return await use(engine.as());
  } finally {
    await engine.close();
  }
}

describe.each(STORES)("on %s", (kind) => {
  test("after any changes by another process, a sync leaves exactly the live memories there", async () => {
    const mirror = listMirror();
    const { custody, plain } = await pair(kind, [mirror]);
    const tools = ["vendor_portal", "crm_lookup", "web_search", undefined];
    const standing: string[] = [];
    const steps = fc.sample(fc.tuple(fc.nat(13), fc.nat(3), fc.nat(2), fc.boolean()), { seed: 6, numRuns: 160 });
    const seen = new Set();
    for (const [i, [step, a, b, sync]] of steps.entries()) {
      const [held] = (await plain.review.list({ limit: 1 })).items;
      if (step < 7)
        await keep(plain, `Fact ${i}.`, { tool: tools[a], key: [undefined, "x", "y"][b], user: `u${i % 2}` });
      else if (step === 7) standing.push((await plain.revoke({ tool: tools[a % 2], reason })).id);
      else if (step === 8) for (const id of new Set(standing.splice(0))) await plain.incidents.lift(id, { reason });
      else if (step === 9 && held) await plain.review.approve({ ids: [held.id], reason });
      else if (step === 10 && held) await plain.review.reject({ ids: [held.id], reason });
      else if (step === 11 && b === 0) await plain.erase({ user: `u${a % 2}`, reason });
      else if (step === 12) await plain.policy.apply({ ...POLICY, mode: a % 2 ? "observe" : "enforce" });
      mirror.fault = () => (step === 13 ? Promise.reject(new Error("down")) : undefined);
      if (!sync) continue;
      const [{ backlog }] = await custody.mirrors.sync();
      if (step === 13) continue;
      expect(mirror.texts(), `step ${i}`).toEqual(await live(plain));
      expect(backlog).toEqual({ puts: 0, deletes: 0, failing: 0, oldest: null, ageSeconds: null });
      for (const [status, total] of Object.entries((await plain.status()).memories)) if (total) seen.add(status);
    }
    expect(seen.size).toBe(5);
  });

  test("observe mode ending, an approval and a restored value each reach the mirror", async () => {
    const mirror = listMirror();
    const { custody, plain } = await pair(kind, [mirror], { policy: { ...POLICY, mode: "observe" } });
    const synced = () => custody.mirrors.sync().then(mirror.texts);
    await keep(plain, "Lives in Leeds.", { key: "home" });
    const { id } = await keep(plain, "Lives in Porto.", { tool: "web_search", key: "home" });
    expect(await synced()).toContain("Lives in Porto.");
    await plain.policy.apply(POLICY);
    expect(await synced()).toEqual(["Lives in Leeds."]);
    await plain.review.approve({ ids: [id], reason });
    expect(await synced()).toEqual(["Lives in Porto."]);
    await plain.revoke({ id, reason });
    expect(await synced()).toEqual(["Lives in Leeds."]);
  });

  test("three handles backfill at once, and each memory is written once", async () => {
    const mirror = listMirror();
    const { plain, attach } = await pair(kind, undefined);
    await notes(plain, 300);
    const handles = await Promise.all([1, 2, 3].map(() => attach([mirror])));
    await Promise.all(handles.map((each) => each.mirrors.sync().then(each.close)));
    expect(mirror.texts()).toHaveLength(300);
    expect(mirror.texts()).toEqual(await live(plain));
  });

  test("status shows what is owed, and for how long, with no mirror attached", async () => {
    const clock = fakeClock();
    const { custody, plain } = await pair(kind, [listMirror()], { clock });
    await keep(custody, "It ships in May.", { tool: "vendor_portal", user: "ana" });
    await custody.close();
    await plain.revoke({ tool: "vendor_portal", reason });
    await keep(plain, "Legal's own.", { scope: "acme/legal" });
    clock.advance(60 * MINUTE);
    const backlog = { puts: 1, deletes: 1, failing: 0, ageSeconds: expect.closeTo(3600, -1) };
    expect(await statusOf(plain)).toMatchObject({ name: "list", copies: 1, backlog });
    expect((await plain.status({ scope })).mirrors[0].backlog).toMatchObject({ puts: 0, deletes: 1 });
    const owed = [{ mirror: "list", owed: 1, kept: 0, retains: null }];
    expect((await plain.erase({ user: "ana", reason })).outside).toEqual(owed);
    expect((await plain.erase({ user: "ana", preview: true })).outside).toEqual(owed);
  });

  test("a user's own forget and erase delete the copies before they return", async () => {
    const mirror = listMirror();
    const { custody } = await pair(kind, [mirror]);
    const { id } = await keep(custody, "I have gout.", { user: "ana" });
    await keep(custody, "I like tea.", { user: "ana" });
    await custody.mirrors.sync();
    const me = custody.user({ scope, user: "ana" });
    expect([(await me.forget(id)).outside, mirror.copies.length]).toEqual([[], 1]);
    expect([(await me.erase()).outside, mirror.copies.length]).toEqual([[], 0]);
  });

  test("a worker that dies after its write leaves a copy that an erasure still finds", async () => {
    const [clock, mirror] = [fakeClock(), listMirror()];
    const { plain, store, attach } = await pair(kind, undefined, { clock });
    await keep(plain, "I have gout.", { user: "ana" });
    await byHand(store, async (call) => mirror.put((await call("mirrors.claim", { name: "list" })).tasks[0]));
    expect((await plain.erase({ user: "ana", reason })).outside).toMatchObject([{ owed: 1 }]);
    const custody = await attach([mirror]);
    expect(await custody.mirrors.sync()).toMatchObject([{ backlog: { deletes: 1 } }]);
    clock.advance(3 * MINUTE);
    await custody.mirrors.sync();
    expect(mirror.copies).toEqual([]);
    expect(await tamper(store, "SELECT * FROM copy")).toEqual([]);
  });

  test("a write that lands after another worker's delete is deleted again", async () => {
    const [clock, mirror] = [fakeClock(), listMirror()];
    const { plain, store, attach } = await pair(kind, undefined, { clock });
    const { id } = await keep(plain, "I have gout.");
    await byHand(store, async (call) => {
      const { lease, tasks } = await call("mirrors.claim", { name: "list" });
      await plain.erase({ id, reason });
      clock.advance(3 * MINUTE);
      const custody = await attach([mirror]);
      expect(await custody.mirrors.sync()).toMatchObject([{ copies: 0 }]);
      await mirror.put(tasks[0]);
      await call("mirrors.settle", { name: "list", lease, outcomes: [{ id, result: "put" }] });
      await custody.mirrors.sync();
    });
    expect(mirror.copies).toEqual([]);
  });

  test("the store is writable while a mirror works, and what is revoked meanwhile is taken back", async () => {
    const mirror = listMirror();
    const { custody, plain } = await pair(kind, [mirror]);
    mirror.fault = vi.fn((operation, { id }) => operation === "put" && plain.revoke({ id, reason }));
    await keep(custody, "Soon revoked.");
    await custody.mirrors.sync();
    expect(vi.mocked(mirror.fault).mock.calls.map(([operation]) => operation)).toEqual(["put", "delete"]);
    expect(mirror.copies).toEqual([]);
  });

  test("a poisoned memory blocks no other, and its error keeps no text past an erasure", async () => {
    const mirror = listMirror();
    const { custody, plain, store, errors } = await pair(kind, [mirror], { clock: fakeClock() });
    mirror.fault = (_, { id }) => id === poisoned.id && Promise.reject(new RangeError("Cannot embed: I have gout."));
    const poisoned = await keep(plain, "I have gout.", { user: "ana-lima" });
    await notes(plain, 40);
    const [status] = await custody.mirrors.sync();
    expect(mirror.copies).toHaveLength(40);
    expect(status).toMatchObject({
      backlog: { puts: 1, failing: 1 },
      lastError: { message: expect.stringContaining("gout") },
    });
    expect((await custody.erase({ user: "ana-lima", reason })).outside).toMatchObject([{ owed: 1 }]);
    expect((await statusOf(plain)).lastError.message).toBe(`RangeError on ${poisoned.id}`);
    expect(everyByte(store) + errors.join()).not.toMatch(/gout|ana-lima/);
  });

  test("a failed write waits twice as long each time", async () => {
    const clock = fakeClock();
    const { plain, store } = await pair(kind, undefined, { clock });
    const { id } = await keep(plain, "Note.");
    const tried: number[] = [];
    await byHand(store, async (call) => {
      for (let second = 0; second < 16; second++, clock.advance(MINUTE / 60)) {
        const { lease, tasks } = await call("mirrors.claim", { name: "list" });
        if (tasks.length === 0) continue;
        tried.push(second);
        await call("mirrors.settle", { name: "list", lease, outcomes: [{ id, result: "failed" }] });
      }
    });
    expect(tried).toEqual([0, 1, 3, 7, 15]);
  });
});

test("a handle sends its own writes unasked", async () => {
  const mirror = listMirror();
  const { custody } = await pair("sqlite", [mirror]);
  for (const text of ["First.", "Second."]) {
    await keep(custody, text);
    await vi.waitFor(() => expect(mirror.texts()).toContain(text), 20_000);
  }
});

test("a mirror that is down is not tried once for every memory", async () => {
  const mirror = listMirror();
  const { plain, attach } = await pair("sqlite", undefined);
  await notes(plain, 500);
  mirror.fault = vi.fn(() => Promise.reject(new Error("down")));
  expect(await (await attach([mirror])).mirrors.sync()).toMatchObject([{ backlog: { puts: 500 } }]);
  expect(vi.mocked(mirror.fault).mock.calls.length).toBeLessThan(100);
});

test("many deletes that fail do not hold up a write", async () => {
  const mirror = listMirror();
  const { custody, plain } = await pair("sqlite", [mirror], { clock: fakeClock() });
  await notes(plain, 200);
  await custody.mirrors.sync();
  mirror.fault = (operation) => operation === "delete" && Promise.reject(new Error("refused"));
  await plain.erase({ scope, reason });
  await keep(plain, "Newer.");
  expect(await custody.mirrors.sync()).toMatchObject([{ backlog: { puts: 0, deletes: 200 } }]);
});

test("a write that times out stays claimed, and its late answer is recorded", async () => {
  const mirror = listMirror();
  const { plain, attach } = await pair("sqlite", undefined);
  await keep(plain, "Slow.");
  let answer;
  mirror.fault = () => new Promise((resolve) => (answer = resolve)).finally(vi.useRealTimers);
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const syncing = (await attach([mirror])).mirrors.sync();
  while (!answer) await new Promise(setImmediate);
  await vi.advanceTimersByTimeAsync(MIRROR_LIMITS.writeTimeout);
  expect(await syncing).toMatchObject([
    { backlog: { puts: 1 }, lastError: { message: expect.stringContaining("Timeout") } },
  ]);
  answer();
  await vi.waitFor(async () => expect((await statusOf(plain)).backlog.puts).toBe(0), 20_000);
  expect(mirror.texts()).toEqual(["Slow."]);
});

test("a new write is recalled beside a mirror's hits, within the limit, and another user's id is unresolved", async () => {
  const found: any[] = [];
  const { custody } = await pair("sqlite", [listMirror({ search: async () => found })]);
  for (const text of ["One.", "one.", "Two.", "Three."]) found.push({ id: (await keep(custody, text)).id });
  found.unshift({ id: (await keep(custody, "Private.", { user: "bo" })).id }, { id: "mem_99999" }, { id: 7 });
  await keep(custody, "Fresh invoice.");
  expect(contents(await chatIn(custody).recall("invoice", { limit: 3 }))).toEqual(["Fresh invoice.", "One.", "Two."]);
  expect((await custody.status()).unresolved).toBe(3);
});

test("a search that hangs is given up, and not tried by the next recall", async () => {
  const search = vi.fn(() => new Promise(() => {}));
  const { custody, errors } = await pair("sqlite", [listMirror({ search, searchTimeout: 1 })]);
  await keep(custody, "Fresh invoice.");
  for (const _ of [1, 2]) expect(contents(await chatIn(custody).recall("invoice"))).toEqual(["Fresh invoice."]);
  expect(search).toHaveBeenCalledOnce();
  expect(errors.join()).toContain("did not answer");
});

test("a forgotten mirror leaves status, and is filled anew when it is attached again", async () => {
  const { custody, plain, attach } = await pair("sqlite", [listMirror()]);
  await keep(custody, "Note.");
  await custody.close();
  expect(await plain.mirrors.forget("list", { reason })).toEqual({ untracked: 1 });
  expect((await plain.status()).mirrors).toEqual([]);
  const empty = listMirror();
  await (await attach([empty])).mirrors.sync();
  expect(empty.texts()).toEqual(["Note."]);
  expect((await plain.verify()).problem).toBeNull();
});

test("bad mirrors are refused at the start, with the fix", async () => {
  const { attach } = await pair("sqlite", [listMirror()]);
  await expect(attach([{ add() {} }])).rejects.toThrow(/mem0Mirror\(memory\)/);
  await expect(attach([listMirror(), listMirror()])).rejects.toThrow(/same name/);
  await expect(attach([listMirror({ scopes: ["acme"] })])).rejects.toThrow(/already covers every scope/);
});
