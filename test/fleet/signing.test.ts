import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { replaceLostKey } from "../../src/engine/maintenance/replace-key.js";
import { generateSigningKey } from "../../src/index.js";
import { parseSigner, parseTreeHead } from "../../src/ledger/notes.js";
import { said, shell } from "../cli/support.js";
import { hasPostgres, newStore, open, STORES, tamper, tempFolder } from "../support/stores.js";
import { checkpointFileOf, expectSound, failure, note, say, using } from "./support.js";

describe.each(STORES)("on %s", (kind) => {
  test("a revocation, an erasure or a change of trust is signed before it returns", async () => {
    // The background signer never runs.
    vi.useFakeTimers({ toFake: ["setTimeout"] });
    onTestFinished(() => void vi.useRealTimers());
    const options = newStore(kind);
    const custody = await open(options);
    const unsigned = async () =>
      (await custody.status()).ledger.entries - parseTreeHead(readFileSync(checkpointFileOf(options), "utf8"))!.size;
    const signed = async (call) => {
      await note(custody, crypto.randomUUID());
      expect(await unsigned()).toBeGreaterThan(0);
      const result = await call();
      expect(await unsigned(), String(call)).toBe(0);
      return result;
    };
    const reason = "why";
    const target = { tool: "crm", scope: "acme", reason };
    const chat = custody.conversation({ id: "web", scope: "acme" });
    await chat.witness({ kind: "tool", tool: "web", result: "One. Two." });
    const [first, second] = [await chat.remember({ content: "First." }), await chat.remember({ content: "Second." })];

    await signed(() => custody.review.approve({ ids: [first.id!], reason }));
    await signed(() => custody.review.reject({ ids: [second.id!], reason }));
    const incident = await signed(() => custody.revoke({ tool: "web", reason }));
    await signed(() => custody.incidents.amend(incident.id, { since: "1d", reason }));
    await signed(() => custody.incidents.lift(incident.id, { reason }));
    await signed(() => custody.trust.grant({ ...target, class: "application" }));
    await signed(() => custody.trust.withdraw({ ...target, since: "now" }));
    await signed(() => custody.policy.apply({ notes: true, evidenceDays: 3 }));
    const token = await signed(() => custody.tokens.create({ name: "ci", role: "runtime" }));
    await signed(() => custody.tokens.revoke(token.id));
    await signed(() => custody.erase({ id: first.id!, reason }));
    await signed(() => open({ ...options, policy: { evidenceDays: 4 } }));
  });

  async function withLostKey() {
    const lost = { ...newStore(kind), signingKey: generateSigningKey() };
    const before = await using(lost, (custody) => say(custody, "Old.").then(custody.checkpoint));
    return { lost, before, next: { ...lost, signingKey: generateSigningKey() } };
  }

  test("a lost key is replaced on request, and verify reports the break for ever", async () => {
    const { lost, before, next } = await withLostKey();
    expect((await failure(open(next))).message).toContain("custody replace-key");
    expect(await failure(replaceLostKey(lost, "why"))).toMatchObject({ code: "conflict" });
    expect(await replaceLostKey(next)).toMatchObject({ preview: true, lostKey: before.verifierKey });
    expect(await failure(open(next))).toMatchObject({ code: "signing-key" });

    const { entry } = await replaceLostKey(next, "The laptop was wiped.");
    await using(next, (custody) => custody.erase({ conversation: "Old.", reason: "asked" }));
    const custody = await open({ ...next, signingKey: `${generateSigningKey()},${next.signingKey}` });
    for (const ledgerOnly of [true, false]) {
      expect(await custody.verify({ against: before.note, ledgerOnly })).toMatchObject({
        ok: true,
        keyBreaks: [entry],
        warnings: [expect.stringContaining("no handover")],
      });
    }
  });

  test("whoever can only write the database cannot pass a key of their own off as the store's", async () => {
    const { lost, before, next } = await withLostKey();
    const { entry } = await replaceLostKey({ ...next, checkpointFile: join(tempFolder(), "theirs") }, "Trust me.");
    for (const signingKey of [lost.signingKey, undefined]) {
      const auditor = await open({ ...lost, signingKey, readOnly: true });
      const { note } = await auditor.checkpoint();
      for (const given of [{}, { verifierKey: before.verifierKey }, { against: note }])
        expect(await auditor.verify(given)).toMatchObject({ ok: false, problem: { entry } });
    }
  });

  test("a break cannot be hidden by dropping the lost key from the store's list", async () => {
    const { next } = await withLostKey();
    await replaceLostKey(next, "Lost.");
    const chain = JSON.stringify([{ verifierKey: parseSigner(next.signingKey).verifierKey, from: 0 }]);
    await tamper(next, `UPDATE record SET body = '${chain}' WHERE kind = 'keys'`);
    const auditor = await open({ ...next, readOnly: true });
    expect(await auditor.verify({ ledgerOnly: true })).toMatchObject({ ok: false, problem: { entry: 0 } });
  });
});

test("custody replace-key makes a folder's new key, only with --yes and a reason", async () => {
  const { text, run, save, options } = shell();
  await text("ingest", save("chat.jsonl", [{ messages: said("Hello.") }]), "--scope", "acme");
  const keyFile = join(options.store, "signing.key");
  rmSync(keyFile);
  expect(await text("replace-key")).toContain("This is a preview");
  expect((await run("replace-key", "--yes")).stderr).toContain("--reason");
  expect(existsSync(keyFile)).toBe(false);
  expect(await text("replace-key", "--yes", "--reason", "lost")).toContain(keyFile);
  await text("erase", "--scope", "acme", "--reason", "asked", "--yes");
  expect(await text("verify")).toContain("break in the chain of keys");
});

describe.skipIf(!hasPostgres)("PostgreSQL with a home that cannot hold a file", () => {
  // Permissions do not stop root, so the home is a file.
  function homeless() {
    const home = join(tempFolder(), "home");
    writeFileSync(home, "");
    vi.stubEnv("HOME", home).stubEnv("XDG_STATE_HOME", "");
    onTestFinished(() => void vi.unstubAllEnvs());
    return home;
  }

  test("signs into the database, and verify says what that cannot show", async () => {
    homeless();
    const onError = vi.fn();
    const custody = await open({ ...newStore("postgres"), checkpointFile: undefined, onError });
    await say(custody, "Hello.");
    await expectSound(custody, { against: (await custody.sweep()).checkpoint.note });
    expect(await custody.verify()).toMatchObject({
      unsigned: 0,
      warnings: [expect.stringContaining("removed from the end")],
    });
    expect(onError).not.toHaveBeenCalled();
  });

  test("still refuses a checkpoint file that was asked for", async () => {
    const checkpointFile = join(homeless(), "checkpoint");
    expect((await failure(open({ ...newStore("postgres"), checkpointFile }))).message).toContain("not a folder");
  });
});
