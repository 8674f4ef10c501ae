// Saves a small store of the current format version, on both databases, for later releases to open.
// It starts from the sample before, so it also holds an upgrade and the records of every older format.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { generateSigningKey, openCustody } from "agent-custody";
import { FORMAT_VERSION } from "../dist/store/tables.js";
import { postgresBin, startCluster } from "../test/support/postgres-cluster.mjs";
import { addAged, addBacklog, addRecords, attachments, failingMirror, policy } from "./sample/records.mjs";
import { addServerRecords } from "./sample/server-records.mjs";

const sample = `test/fixtures/format-${FORMAT_VERSION}`;
if (existsSync(sample))
  throw new Error(`${sample} exists. A sample stands for what users have stored, so it is never made again.`);
const folder = mkdtempSync(join(tmpdir(), "custody-sample-"));
const store = join(folder, "store");
const keyFile = join(store, "signing.key");

const env = { ...process.env, CUSTODY_CHECKPOINT_FILE: undefined, XDG_STATE_HOME: folder };
const command = (...args) => execFileSync(process.execPath, ["dist/cli/main.js", ...args, "--store", store], { env });

async function using(options, use) {
  const custody = await openCustody({ store, ...options });
  return use(custody).finally(() => custody.close());
}

function restorePrevious() {
  const previous = `test/fixtures/format-${FORMAT_VERSION - 1}`;
  mkdirSync(store, { mode: 0o700 });
  writeFileSync(join(store, "custody.db"), gunzipSync(readFileSync(join(previous, "custody.db.gz"))));
  for (const file of ["signing.key", "checkpoint"]) cpSync(join(previous, file), join(store, file));
}

/** Rotates to a key that is then lost. */
async function changeKeys() {
  const signingKey = `${generateSigningKey()},${readFileSync(keyFile, "utf8")}`;
  await using({ signingKey }, (custody) => custody.checkpoint());
  rmSync(keyFile);
  command("replace-key", "--reason", "for the sample", "--yes");
}

/** Returns the files that describe the store. */
async function fill() {
  await using({ policy, ...attachments }, async (custody) => {
    await addAged(custody);
    await addRecords(custody);
  });
  await using({ mirrors: [failingMirror], onError() {} }, addBacklog);
  return using({}, async (custody) => {
    const token = await addServerRecords(custody, { store, env });
    const { items } = await custody.list({ status: "any", limit: 1000 });
    return { "records.json.gz": gzipSync(JSON.stringify(items)), "admin.token": token };
  });
}

async function dumpOnPostgres() {
  const cluster = await startCluster();
  try {
    command("migrate", "--to", cluster.url, "--schema", "custody_sample");
    const dump = execFileSync(
      join(postgresBin(), "pg_dump"),
      ["--inserts", "--no-owner", "--schema", "custody_sample", cluster.url],
      { encoding: "utf8", maxBuffer: 2 ** 28 },
    );
    // Without comments and psql's own commands, any client can run it.
    return dump.replace(/^(?:--|\\).*\n/gm, "");
  } finally {
    cluster.stop();
  }
}

try {
  restorePrevious();
  await changeKeys();
  const files = {
    ...(await fill()),
    // Things in it expire, so a test opens it at this time.
    "saved-at": new Date().toISOString(),
    "custody.db.gz": gzipSync(readFileSync(join(store, "custody.db"))),
    "signing.key": readFileSync(keyFile),
    checkpoint: readFileSync(join(store, "checkpoint")),
    "postgres.sql.gz": gzipSync(await dumpOnPostgres()),
  };
  mkdirSync(sample);
  for (const [name, content] of Object.entries(files)) writeFileSync(join(sample, name), content);
} finally {
  rmSync(folder, { recursive: true });
}
