import { copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { generateSigningKey } from "../../src/index.js";
import { hasPostgres, newStore, open, STORES, tamper, tempFolder } from "../support/stores.js";
import { checkpointFileOf, contents, expectSound, failure, say, times, using } from "./support.js";

describe.each(STORES)("keys on %s", (kind) => {
  const keyed = () => ({ ...newStore(kind), signingKey: generateSigningKey() });

  test("writers that race to rotate do it once, and old checkpoints still verify", async () => {
    const options = keyed();
    const old = await using(options, (custody) => say(custody, "Old.").then(custody.checkpoint));
    const next = generateSigningKey();
    const handles = await times(3, () => open({ ...options, signingKey: `${next},${options.signingKey}` }));
    expect((await handles[0].checkpoint()).verifierKey).not.toBe(old.verifierKey);

    const custody = await open({ ...options, signingKey: next });
    await say(custody, "New.");
    await expectSound(custody, { against: old.note, verifierKey: old.verifierKey });
    expect((await custody.ledger.entries()).items.filter((leaf) => leaf.includes('"key-rotated"'))).toHaveLength(1);
    expect(await failure(open(options))).toMatchObject({ code: "signing-key" });
  });

  test("a writer that was given CURRENT,NEW follows another's rotation, and one without it says so", async () => {
    const options = keyed();
    const next = generateSigningKey();
    const behind = await open({ ...options, onError() {} });
    const ready = await open({ ...options, signingKey: `${options.signingKey},${next}` });
    const before = await ready.checkpoint();
    const after = await using({ ...options, signingKey: `${next},${options.signingKey}` }, (each) => each.checkpoint());
    expect(after.verifierKey).not.toBe(before.verifierKey);
    expect((await ready.checkpoint()).verifierKey).toBe(after.verifierKey);
    expect(await failure(behind.checkpoint())).toMatchObject({ code: "signing-key" });
  });

  test("a missing, wrong or damaged key is refused without being shown, and reading needs none", async () => {
    const options = keyed();
    await using(options, (custody) => say(custody, "Kept."));
    const keys = [undefined, generateSigningKey(), options.signingKey.slice(0, -1)];
    for (const given of [...keys.map((signingKey) => ({ signingKey })), { signingKeyFile: join(tempFolder(), "no") }]) {
      const error = await failure(open({ ...options, ...given }));
      expect(error).toMatchObject({ code: "signing-key", message: expect.stringContaining("custody keygen") });
      for (const key of keys) if (key) expect(error.message).not.toContain(key.slice(-20));
    }
    expect(await contents(await open({ ...options, signingKey: undefined, readOnly: true }))).toEqual(["Kept."]);
    expect(JSON.stringify(await tamper(options, "SELECT * FROM record"))).not.toContain(options.signingKey.slice(-30));
  });

  test("a key file may have a byte order mark, CRLF and blank lines", async () => {
    const options = keyed();
    const { verifierKey } = await using(options, (custody) => custody.checkpoint());
    const signingKeyFile = join(tempFolder(), "key");
    writeFileSync(signingKeyFile, `\ufeff${options.signingKey}\r\n\r\n`);
    const custody = await open({ ...options, signingKey: undefined, signingKeyFile });
    expect(await custody.checkpoint()).toMatchObject({ verifierKey });
  });

  test("a ledger that does not extend the kept checkpoint is not written to, and the checkpoint stays", async () => {
    const [options, other] = [keyed(), keyed()];
    for (const each of [options, other]) await using(each, (custody) => say(custody, "Kept."));
    copyFileSync(checkpointFileOf(other), checkpointFileOf(options));
    expect(await failure(open(options))).toMatchObject({ code: "ledger-mismatch" });
    expect(readFileSync(checkpointFileOf(options))).toEqual(readFileSync(checkpointFileOf(other)));
  });
});

test("an embedded store that has lost its key is not given another", async () => {
  const options = newStore();
  await using(options, (custody) => say(custody, "Kept."));
  rmSync(join(options.store, "signing.key"));
  expect(await failure(open(options))).toMatchObject({ code: "signing-key" });
});

test.skipIf(!hasPostgres)("a new PostgreSQL store is not created until there is a key", async () => {
  const options = newStore("postgres");
  const error = await failure(open({ ...options, signingKey: undefined }));
  expect(error).toMatchObject({ code: "signing-key", message: expect.stringContaining("custody keygen") });
  expect(await failure(open({ ...options, readOnly: true }))).toMatchObject({ code: "not-found" });
  expect(await say(await open(options), "Hello.")).toMatchObject({ verdict: "ALLOW" });
});
