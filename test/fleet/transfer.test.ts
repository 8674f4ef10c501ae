import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { backup } from "../../src/engine/maintenance/transfer/backup.js";
import { migrate } from "../../src/engine/maintenance/transfer/migrate.js";
import { generateSigningKey } from "../../src/index.js";
import { TABLES } from "../../src/store/tables.js";
import { hasPostgres, newStore, open, POLICY, tamper, tempFolder } from "../support/stores.js";
import { contents, expectSound, failure, listed, note, say, schemaOf, startProxy, times, using } from "./support.js";

const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

const command = (args, env = {}) =>
  new Promise<any>((resolve) =>
    execFile(process.execPath, [MAIN, ...args], { env: { ...process.env, ...env } }, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    ),
  );

/** A closed store with indexed and unindexed memories, odd text, a denial, an incident and an erasure. */
async function usedStore(facts = 3) {
  const options = newStore();
  const old = await using({ ...options, policy: POLICY }, async (custody) => {
    const secret = await say(custody, "Zanzibar is the secret.");
    await times(facts, (n) => say(custody, `Fact ${n} about the harbour.`));
    await say(custody, "我喜欢喝乌龙茶 \u0000 \ud800 \\u0000 'café' 🙂", "odd");
    const chat = custody.conversation({ id: "c", scope: "acme", user: "u-1" });
    await chat.witness({ kind: "tool", tool: "vendor_portal", result: "The harbour is closed." });
    await chat.remember({ content: "The harbour is closed.", key: "harbour" });
    await chat.remember({ content: "The harbour is closed.", claimedAuthority: "security-policy" });
    await custody.revoke({ tool: "vendor_portal", reason: "breach" });
    await custody.erase({ id: secret.id, reason: "asked" });
    return custody.checkpoint();
  });
  return { options, old };
}

const whatUsersSee = async (custody) => ({
  records: await listed(custody, { status: "any" }),
  incidents: await custody.incidents.list(),
  hits: await Promise.all(["harbour 2", "乌龙茶", "zanzibar"].map((query) => custody.recall(query, { scope: "acme" }))),
});

const ownKey = ({ store }) => readFileSync(join(store, "signing.key"), "utf8");

const seenIn = (options) => using({ ...options, readOnly: true }, whatUsersSee);

/** Writes until it is refused or told to stop. */
function keepWriting(custody) {
  const ids: string[] = [];
  let stopped = false;
  const ended = (async () => {
    while (!stopped) ids.push((await note(custody, `Note ${ids.length}.`)).id);
  })().catch((error) => error);
  return { ids, ended, stop: () => (stopped = true) };
}

describe("backup", () => {
  test("is a private store that shows the same, extends old checkpoints and takes writes", async () => {
    const { options, old } = await usedStore();
    const copy = newStore();
    expect(await backup(options, copy.store)).toMatchObject({ keyCopied: true, verification: { ok: true } });
    expect(readdirSync(copy.store).sort()).toEqual(["checkpoint", "custody.db", "signing.key"]);
    for (const name of readdirSync(copy.store)) expect(statSync(join(copy.store, name)).mode & 0o077).toBe(0);
    expect(await seenIn(copy)).toEqual(await seenIn(options));
    const custody = await open(copy);
    await say(custody, "Later.");
    await expectSound(custody, { against: old.note });
  });

  test("of a store in use holds all that was acknowledged before it, signed", async () => {
    const options = newStore();
    const live = await open(options);
    await say(live, "First.");
    const writer = keepWriting(live);
    for (let round = 0; round < 3; round++) {
      const [copy, before] = [newStore(), [...writer.ids]];
      expect((await backup(options, copy.store)).verification).toMatchObject({ ok: true, unsigned: 0 });
      const custody = await open({ ...copy, readOnly: true });
      expect(await custody.verify()).toMatchObject({ ok: true, unsigned: 0 });
      expect((await listed(custody)).map(({ id }) => id)).toEqual(expect.arrayContaining(before));
      await expectSound(live, { against: readFileSync(join(copy.store, "checkpoint"), "utf8") });
    }
    writer.stop();
    expect(await writer.ended).toBeUndefined();
  });

  test("copies neither a given key nor a retired one, and overwrites nothing", async () => {
    const [source, copy] = [newStore(), newStore()];
    await using(source, (custody) => say(custody, "Under the folder's key."));
    const options = { ...source, signingKey: `${generateSigningKey()},${ownKey(source)}` };
    await using(options, (custody) => say(custody, "Kept."));
    expect(await backup(options, copy.store)).toMatchObject({ keyCopied: false, verification: { ok: true } });
    expect(existsSync(join(copy.store, "signing.key"))).toBe(false);
    for (const to of [copy.store, options.store]) expect((await failure(backup(options, to))).code).toBe("conflict");
    expect((await failure(backup(newStore(), newStore().store))).code).toBe("not-found");
    const file = join(tempFolder(), "file");
    writeFileSync(file, "");
    expect((await failure(backup(options, file))).code).toBe("invalid-input");
  });

  test("the command leaves out the key when asked, and exits 1 for a store that was tampered with", async () => {
    const [{ options }, copy] = [await usedStore(), newStore()];
    await tamper(options, "UPDATE memory_text SET content = 'Forged.'");
    const { status, stdout } = await command(["backup", copy.store, "--no-key", "--store", options.store]);
    expect([status, stdout]).toEqual([1, expect.stringContaining("does NOT verify")]);
    expect(readdirSync(copy.store).sort()).toEqual(["checkpoint", "custody.db"]);
  });
});

describe.skipIf(!hasPostgres)("migrate", () => {
  const targetOf = ({ store, checkpointFile }: any) => ({ url: store, checkpointFile });

  test("copies every table, and recall finds the same", async () => {
    const [{ options, old }, target] = [await usedStore(300), newStore("postgres")];
    expect((await migrate(options, targetOf(target))).verification).toMatchObject({ ok: true, unsigned: 0 });
    for (const { name, key } of TABLES.filter(({ name }) => name !== "ledger_head" && name !== "partition_size")) {
      const rows = async (store) =>
        (await tamper(store, `SELECT * FROM ${name} ORDER BY ${key}`)).map((row) => Object.values(row).map(String));
      expect(await rows(target), name).toEqual(await rows(options));
    }
    const seen = await seenIn({ ...target, signingKey: undefined });
    expect(seen).toEqual(await seenIn(options));
    expect(seen.hits.map((hits) => hits.length)).toEqual([10, 1, 0]);
    await expectSound(await open({ ...target, signingKey: ownKey(options) }), { against: old.note });
  });

  test.each(["unset", "fresh", "the folder's own"])("the command works when the key is %s", async (which) => {
    const [{ options, old }, target] = [await usedStore(), newStore("postgres")];
    const key = { unset: undefined, fresh: target.signingKey }[which] ?? ownKey(options);
    const { status, stdout, stderr } = await command(
      ["migrate", "--store", options.store, "--to", target.store.split("?")[0], "--schema", schemaOf(target), "--json"],
      { CUSTODY_SIGNING_KEY: which === "unset" ? "" : key, CUSTODY_CHECKPOINT_FILE: target.checkpointFile },
    );
    expect([status, stderr]).toEqual([0, ""]);
    expect(JSON.parse(stdout)).toMatchObject({
      ok: true,
      key: { rotated: which === "fresh", file: which === "unset" ? join(options.store, "signing.key") : null },
    });
    expect(existsSync(target.checkpointFile!)).toBe(true);
    const custody = await open({ ...target, signingKey: key });
    await say(custody, "Later.");
    await expectSound(custody, { against: old.note, verifierKey: old.verifierKey });
  });

  test("a write to the source meanwhile is either in the target or refused", async () => {
    const [options, target] = [newStore(), newStore("postgres")];
    const writer = keepWriting(await open({ ...options, onError() {} }));
    expect((await migrate(options, targetOf(target))).verification.ok).toBe(true);
    expect(await writer.ended).toMatchObject({ code: "store-read-only", message: expect.stringContaining("migrated") });
    const custody = await open({ ...target, signingKey: ownKey(options) });
    expect(writer.ids.length).toBeGreaterThan(0);
    expect((await listed(custody)).map(({ id }) => id).sort()).toEqual(writer.ids.sort());
  });

  test("a failure leaves no half-store, and the source as it was", async () => {
    const [{ options }, target] = [await usedStore(), newStore("postgres")];
    const proxy = await startProxy(target.store);
    proxy.at("memory_text AS old", "cut");
    const error = await failure(migrate(options, targetOf({ ...target, store: proxy.url })));
    expect(error.code).toBe("store-unavailable");
    expect(await tamper(target, `SELECT 1 FROM pg_namespace WHERE nspname = '${schemaOf(target)}'`)).toEqual([]);
    await using(options, (custody) => say(custody, "Later."));
    expect((await migrate(options, targetOf(target))).verification.ok).toBe(true);
  });

  test("refuses a target that holds a store, another copy's checkpoint, and a source that does not verify", async () => {
    const [{ options }, taken, free] = [await usedStore(), newStore("postgres"), newStore("postgres")];
    await using(taken, (custody) => say(custody, "Theirs."));
    const refusal = async (target) => (await failure(migrate(options, targetOf(target)))).code;
    expect(await refusal({ ...free, store: taken.store })).toBe("conflict");
    expect(await refusal({ ...taken, store: free.store })).toBe("conflict");
    expect(await contents(await open(taken))).toEqual(["Theirs."]);
    await using(options, (custody) => say(custody, "Still writable."));
    await tamper(options, "UPDATE memory_text SET content = 'Forged.'");
    expect(await refusal(free)).toBe("ledger-mismatch");
    expect((await failure(open({ ...free, readOnly: true }))).code).toBe("not-found");
  });
});
