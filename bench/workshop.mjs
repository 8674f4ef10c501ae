import { execFileSync, spawn, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { generateSigningKey, openCustody } from "agent-custody";
import { connectCustody } from "agent-custody/client";
import Sqlite from "better-sqlite3";
import pg from "pg";
import { startCluster } from "../test/support/postgres-cluster.mjs";
import { fill, POLICY } from "./fleet.mjs";

export const COMMAND = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));

/** Makes a child process print its peak memory, in kilobytes, as its last line on standard error. */
const REPORT_MEMORY = `--import=${new URL("report-memory.mjs", import.meta.url)}`;

/** What the command needs to open a store with these options. */
export const environmentFor = ({ signingKey, checkpointFile }) => ({
  ...process.env,
  ...(signingKey && { CUSTODY_SIGNING_KEY: signingKey, CUSTODY_CHECKPOINT_FILE: checkpointFile }),
});

/** The stores, files and servers of one run. */
export class Workshop {
  folder = mkdtempSync(join(tmpdir(), "custody-bench-"));
  #cleanups = [];
  #count = 0;
  #cluster;

  constructor({ seed, size, keep }) {
    Object.assign(this, { seed, size, shelf: keep ?? this.folder });
    mkdirSync(this.shelf, { recursive: true });
  }

  path = (name) => join(this.folder, `${name}-${this.#count++}`);
  later = (cleanup) => this.#cleanups.push(cleanup);

  async open(options) {
    const custody = await openCustody({ policy: POLICY, ...options });
    this.later(() => custody.close());
    return custody;
  }

  /** A copy of a generated SQLite store, which is built once. */
  async filled(memories, shape = {}) {
    const original = join(this.shelf, ["fleet", this.seed, memories, ...Object.values(shape)].join("-"));
    if (!existsSync(original)) {
      console.error(`Generating a store of ${memories} memories…`);
      const custody = await openCustody({ store: `${original}.part`, policy: POLICY });
      await fill(custody, memories, this.seed, shape);
      await custody.close();
      renameSync(`${original}.part`, original);
    }
    const store = this.path("store");
    cpSync(original, store, { recursive: true });
    // Otherwise the first timed commit would wait for the whole copy to reach the disk.
    execFileSync("sync");
    this.later(() => rmSync(store, { recursive: true }));
    return store;
  }

  /** Bare SQLite, as durable as ours. */
  bareSqlite() {
    const database = new Sqlite(this.path("bare.db"));
    database.exec(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; CREATE TABLE note (id INTEGER PRIMARY KEY, body TEXT)",
    );
    this.later(() => database.close());
    return database;
  }

  /** Options for a new PostgreSQL store, and a plain client on the same server. Undefined where there is none. */
  async postgres() {
    if (!process.env.CUSTODY_TEST_POSTGRES) this.#cluster ??= await startCluster();
    const url = process.env.CUSTODY_TEST_POSTGRES ?? this.#cluster?.url;
    if (!url) {
      console.error("Skipping PostgreSQL: it is not installed, and CUSTODY_TEST_POSTGRES is not set.");
      return undefined;
    }
    const schema = `bench_${randomBytes(6).toString("hex")}`;
    const client = new pg.Client(url);
    await client.connect();
    await client.query(`CREATE SCHEMA ${schema}; SET search_path = ${schema}; SET synchronous_commit = on`);
    this.later(() => client.query(`DROP SCHEMA ${schema} CASCADE`).finally(() => client.end()));
    const store = new URL(url);
    store.searchParams.set("schema", schema);
    return {
      client,
      options: { store: store.href, signingKey: generateSigningKey(), checkpointFile: this.path("checkpoint") },
    };
  }

  /** The same, for a PostgreSQL store that holds a copy of a generated one. */
  async filledPostgres(memories) {
    const postgres = await this.postgres();
    if (!postgres) return undefined;
    const { options, client } = postgres;
    const args = [COMMAND, "migrate", "--store", await this.filled(memories), "--to", options.store];
    execFileSync(process.execPath, args, { env: environmentFor(options) });
    await client.query("VACUUM ANALYZE");
    return postgres;
  }

  /** Starts `custody serve` in a process of its own, and connects to it as an admin. */
  async serve(options) {
    const custody = await openCustody(options);
    return this.serveBeside(custody, options).finally(() => custody.close());
  }

  /** The same, with more flags and variables, on a store that `custody` has open. */
  async serveBeside(custody, options, flags = [], variables = {}) {
    const { token } = await custody.tokens.create({ name: "bench", role: "admin" });
    const quiet = ["--json", "--quiet", "--rate", "1000000", "--sweep-every", "never"];
    const args = [COMMAND, "serve", "--port", "0", "--store", options.store, ...quiet, ...flags];
    const env = { ...environmentFor(options), ...variables };
    const child = spawn(process.execPath, args, { env, stdio: ["ignore", "pipe", "inherit"] });
    const exited = once(child, "exit");
    this.later(() => child.kill() && exited);
    const { url } = JSON.parse((await once(createInterface(child.stdout), "line"))[0]);
    const client = await connectCustody({ url, token });
    this.later(() => client.close());
    return { url, token, client };
  }

  async tidy() {
    for (const cleanup of this.#cleanups.splice(0).reverse()) await cleanup();
  }

  async close() {
    await this.tidy();
    this.#cluster?.stop();
    rmSync(this.folder, { recursive: true, force: true });
  }
}

/** Runs Node, and returns its wall time in milliseconds, its peak memory in megabytes, and what it printed. */
export function runNode(args, env = {}) {
  const start = performance.now();
  const options = { encoding: "utf8", env: { ...process.env, ...env }, maxBuffer: 2 ** 31 };
  const { status, stdout, stderr } = spawnSync(process.execPath, [REPORT_MEMORY, ...args], options);
  if (status !== 0) throw new Error(`node ${args.join(" ")} failed: ${stderr}`);
  return { ms: performance.now() - start, megabytes: Number(stderr.trim().split("\n").at(-1)) / 1024, stdout };
}
