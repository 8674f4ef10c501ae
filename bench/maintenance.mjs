// What an upgrade and an erasure's rewrite of the files cost on a large store. See docs/performance.md.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, renameSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { fill, POLICY } from "./fleet.mjs";
import { COMMAND, environmentFor, runNode, Workshop } from "./workshop.mjs";

const { values } = parseArgs({
  options: {
    old: { type: "string" },
    store: { type: "string" },
    size: { type: "string", default: "1000000" },
    only: { type: "string", default: "sqlite,postgres" },
  },
});
if (!values.old || !values.store) {
  console.error(
    "Usage: node bench/maintenance.mjs --old BUILT_EARLIER_RELEASE --store DIR [--size N] [--only sqlite,postgres]\n" +
      "The earlier release fills DIR with N memories, unless it exists. DIR itself is never changed.",
  );
  process.exit(2);
}
const shop = new Workshop({ seed: 1, size: Number(values.size) });
const oldFile = (path) => resolve(values.old, "dist", path);
const seconds = (ms) => `${(ms / 1000).toFixed(1)} s`;
const gigabytes = (store) => `${(statSync(join(store, "custody.db")).size / 1e9).toFixed(2)} GB`;
const row = (work, measured) => console.log(`| ${work} | ${measured} |`);

async function generate() {
  console.error(`Generating a store of ${shop.size} memories…`);
  const { openCustody } = await import(pathToFileURL(oldFile("index.js")));
  const custody = await openCustody({ store: `${values.store}.part`, policy: POLICY });
  await fill(custody, shop.size, shop.seed, {});
  await custody.close();
  renameSync(`${values.store}.part`, values.store);
}

function copyOfOld() {
  const store = shop.path("store");
  cpSync(values.store, store, { recursive: true });
  execFileSync("sync");
  return store;
}

function upgrade(database, options) {
  const { ms, megabytes } = runNode([COMMAND, "upgrade", "--store", options.store], environmentFor(options));
  row(`Upgrade, ${database}`, `${seconds(ms)}, ${Math.round(megabytes)} MB of memory at the peak`);
  runNode([COMMAND, "verify", "--store", options.store], environmentFor(options));
}

/** Erases one user while a second handle writes a note every 10 ms. A write that fails ends the run. */
async function erasure(store) {
  const [eraser, other] = [await shop.open({ store }), await shop.open({ store })];
  await eraser.conversation({ id: "c", scope: "acme", user: "leaver" }).witness({ kind: "user", text: "Goodbye." });
  const chat = other.conversation({ id: "notes", scope: "acme" });
  const stalls = monitorEventLoopDelay();
  let erasing = true;
  let longest = 0;
  async function keepWriting() {
    for (let n = 0; erasing; n++) {
      const start = performance.now();
      await chat.remember({ content: `Note ${n}.` });
      longest = Math.max(longest, performance.now() - start);
      await sleep(10);
    }
  }
  stalls.enable();
  const start = performance.now();
  const erased = eraser.erase({ user: "leaver", reason: "benchmark" }).finally(() => (erasing = false));
  const [receipt] = await Promise.all([erased, keepWriting()]);
  if (!receipt.scrubbed) throw new Error(receipt.warnings.join(" "));
  const stall = `the event loop stood still for at most ${Math.round(stalls.max / 1e6)} ms`;
  row(
    `Erasing a user, SQLite, ${gigabytes(store)}`,
    `${seconds(performance.now() - start)}; the slowest other write took ${seconds(longest)}, and ${stall}`,
  );
}

async function onSqlite() {
  const store = copyOfOld();
  upgrade(`SQLite, ${gigabytes(store)}`, { store });
  await erasure(store);
}

async function onPostgres() {
  const { options } = (await shop.postgres()) ?? {};
  if (!options) return row("Upgrade, PostgreSQL", "no server was found");
  runNode([oldFile("cli/main.js"), "migrate", "--store", copyOfOld(), "--to", options.store], environmentFor(options));
  upgrade("PostgreSQL", options);
}

try {
  if (!existsSync(values.store)) await generate();
  console.log("| Work | Measured |\n| --- | --- |");
  if (values.only.includes("sqlite")) await onSqlite();
  if (values.only.includes("postgres")) await onPostgres();
} finally {
  await shop.close();
}
