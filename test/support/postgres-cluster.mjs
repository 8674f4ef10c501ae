import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

const DEBIAN_HOME = "/usr/lib/postgresql";

export function postgresBin() {
  const versions = existsSync(DEBIAN_HOME) ? readdirSync(DEBIAN_HOME).sort((a, b) => Number(b) - Number(a)) : [];
  const folders = [...versions.map((v) => join(DEBIAN_HOME, v, "bin")), ...(process.env.PATH ?? "").split(":")];
  return folders.find((folder) => existsSync(join(folder, "initdb")));
}

export function freePort() {
  return new Promise((resolve) => {
    const server = createServer().listen(0, "127.0.0.1", () => {
      const { port } = server.address();
      server.close(() => resolve(port));
    });
  });
}

/** Starts a throwaway cluster on loopback, or returns undefined where PostgreSQL is not installed. */
export async function startCluster() {
  const bin = postgresBin();
  if (!bin) return undefined;
  const folder = mkdtempSync(join(tmpdir(), "custody-pg-"));
  chmodSync(folder, 0o777);
  const data = join(folder, "data");
  // initdb refuses to run as root.
  const asUser = process.getuid?.() === 0 ? ["runuser", "-u", "postgres", "--"] : [];
  const run = (tool, ...args) => {
    const [command, ...rest] = [...asUser, join(bin, tool), ...args];
    execFileSync(command, rest, { stdio: "ignore", cwd: folder });
  };
  const port = await freePort();
  const settings = `-p ${port} -k ${folder} -c listen_addresses=127.0.0.1 -c max_connections=300`;
  const start = () => run("pg_ctl", "-D", data, "-o", settings, "-l", join(folder, "log"), "-w", "start");
  const halt = () => run("pg_ctl", "-D", data, "-m", "immediate", "-w", "stop");
  run("initdb", "-D", data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync");
  start();
  const stop = () => {
    if (existsSync(join(data, "postmaster.pid"))) halt();
    rmSync(folder, { recursive: true, force: true });
  };
  return { url: `postgres://postgres@127.0.0.1:${port}/postgres`, start, halt, stop };
}

export default async function setup() {
  if (process.env.CUSTODY_TEST_POSTGRES) return;
  const cluster = await startCluster();
  if (cluster) process.env.CUSTODY_TEST_POSTGRES = cluster.url;
  return cluster?.stop;
}
