import { readFileSync } from "node:fs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { LIMITS } from "../../src/core/limits.js";
import { newStore, open, POLICY, STORES, tamper } from "../support/stores.js";
import {
  checkpointFileOf,
  contents,
  expectSound,
  failure,
  holdLock,
  note,
  say,
  startThread,
  times,
} from "./support.js";

const signedSize = (options) => Number(readFileSync(checkpointFileOf(options), "utf8").split("\n")[1]);

describe.each(STORES)("many writers on %s", (kind) => {
  test("threads that race to create a store end up in the same one", async () => {
    const threads = await times(3, () => startThread());
    for (let round = 0; round < 3; round++) {
      const options = newStore(kind);
      await Promise.all(
        threads.map(async ({ run }, n) => {
          await run("open", options);
          await run("say", `c-${n}`, `Thread ${n}.`);
          await run("close");
        }),
      );
      const custody = await open(options);
      expect(await contents(custody)).toEqual(["Thread 0.", "Thread 1.", "Thread 2."]);
      expect(await custody.verify()).toMatchObject({ ok: true, unsigned: 0 });
    }
  });

  test("handles that race to create a store share one conversation and one ledger", async () => {
    const options = newStore(kind);
    const handles = await times(4, () => open(options));
    await times(20, (n) =>
      handles[n % 4].conversation({ id: "c", scope: "acme" }).witness({ kind: "user", text: `Fact ${n}.` }),
    );
    const decisions = await times(20, (n) =>
      handles[(n + 1) % 4]
        .conversation({ id: "c", scope: "acme" })
        .remember({ content: `Fact ${n}.`, claimedAuthority: "user-preference" }),
    );
    expect(decisions.map(({ verdict }) => verdict)).toEqual(Array(20).fill("ALLOW"));
    expect(await contents(handles[0])).toHaveLength(20);
    await expectSound(handles[0]);
  });

  test("a policy change governs the next write of every handle, and a stale replica cannot undo it", async () => {
    const options = { ...newStore(kind), policy: POLICY };
    const [first, second] = [await open(options), await open(options)];
    expect(await note(second, "Before.")).toMatchObject({ verdict: "ALLOW" });
    await first.policy.apply({ ...POLICY, notes: false });
    expect(await note(second, "After.")).toMatchObject({ verdict: "DENY", rule: "writer-not-authorized" });
    expect(await failure(open(options))).toMatchObject({ code: "stale-policy" });
  });

  test("a stuck writer makes others fail as busy, while reads go on", async () => {
    const options = newStore(kind);
    const custody = await open({ ...options, lockTimeout: 150, onError() {} });
    await say(custody, "Before.");
    const release = await holdLock(options);
    const errors = await times(50, (n) => failure(note(custody, `Blocked ${n}.`)));
    expect(new Set(errors.map(({ code }) => code))).toEqual(new Set(["busy"]));
    expect(await contents(custody)).toEqual(["Before."]);
    await release();
    await say(custody, "Later.");
    expect(await contents(custody)).toEqual(["Before.", "Later."]);
  });

  test("calls beyond the queue's limit are refused at once, and those within it are served", async () => {
    const options = newStore(kind);
    const custody = await open(options);
    await custody.checkpoint();
    const chat = custody.conversation({ id: "c", scope: "acme" });
    const witness = () => chat.witness({ kind: "user", id: "same", text: "Hello." });
    const waiting = times(LIMITS.waitingCalls, witness);
    expect(await failure(witness())).toMatchObject({ code: "busy", message: expect.stringContaining("waiting") });
    expect((await waiting).filter(({ entry }) => entry !== null)).toHaveLength(1);
  });

  test("bad calls fail alone, whoever refuses them and however much they had written", async () => {
    const options = newStore(kind);
    const custody = await open(options);
    await tamper(
      options,
      kind === "sqlite"
        ? "CREATE TRIGGER poison BEFORE INSERT ON memory_text WHEN NEW.content = 'Poison.' BEGIN SELECT RAISE(ABORT, 'no'); END"
        : "ALTER TABLE memory_text ADD CHECK (content <> 'Poison.')",
    );
    const chat = custody.conversation({ id: "notes", scope: "acme" });
    const halfGood = [
      { kind: "user", text: "Half." },
      { kind: "user", text: "From the future.", at: "2999-01-01T00:00:00Z" },
    ];
    const bad = { 7: () => note(custody, "Poison."), 13: () => chat.witness(halfGood as any) };
    const outcomes = await times(20, (n) => (bad[n] ? failure(bad[n]()) : note(custody, `Good ${n}.`)));
    expect(outcomes.filter(({ verdict }) => verdict === "ALLOW")).toHaveLength(18);
    expect(await contents(custody)).toHaveLength(18);
    expect(await chat.remember({ content: "Half.", claimedAuthority: "user-preference" })).toMatchObject({
      verdict: "DENY",
    });
    await expectSound(custody);
  });

  test("a handle whose database goes back in time, as after a restore, stops writing", async () => {
    const options = newStore(kind);
    const custody = await open({ ...options, onError() {} });
    const chat = custody.conversation({ id: "c", scope: "acme" });
    await chat.witness({ kind: "user", text: "One." });
    const [{ size, hash, frontier, nodes }] = await tamper(options, "SELECT * FROM ledger_head");
    await chat.witness({ kind: "user", text: "Two." });
    for (const statement of [
      `DELETE FROM ledger WHERE id >= ${size}`,
      `DELETE FROM node WHERE id > ${nodes}`,
      `DELETE FROM evidence WHERE id > ${nodes}`,
      `UPDATE ledger_head SET size = ${size}, hash = '${hash}', frontier = '${frontier}', nodes = ${nodes}`,
    ])
      await tamper(options, statement);
    const error = await failure(chat.remember({ content: "Two.", claimedAuthority: "user-preference" }));
    expect(error).toMatchObject({ code: "ledger-mismatch" });
  });

  test("a checkpoint is due within a second of a commit, even just after one has failed", async () => {
    const options = newStore(kind);
    const errors: any[] = [];
    const custody = await open({ ...options, onError: (error) => errors.push(error) });
    await vi.waitFor(() => expect(signedSize(options)).toBe(1), 30_000);
    // Once the clock is real again, no timer that was still to come on the fake one ever fires.
    const afterOneSecond = async (text) => {
      vi.useFakeTimers({ toFake: ["setTimeout"] });
      onTestFinished(() => void vi.useRealTimers());
      const { entry } = await note(custody, text);
      vi.advanceTimersByTime(999);
      vi.useRealTimers();
      return entry + 1;
    };
    const first = await afterOneSecond("One.");
    await vi.waitFor(() => expect(signedSize(options)).toBe(first), 30_000);

    await tamper(options, "ALTER TABLE setting RENAME TO hidden");
    await afterOneSecond("Two.");
    await vi.waitFor(() => expect(errors).not.toEqual([]), 30_000);
    await tamper(options, "ALTER TABLE hidden RENAME TO setting");
    const third = await afterOneSecond("Three.");
    await vi.waitFor(() => expect(signedSize(options)).toBe(third), 4000);
  });
});
