import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startServer } from "../../../src/server/index.js";
import { notifying } from "./notify.js";

let closers: (() => unknown)[] = [];
let runs = {};

/** What a runner in another language can ask of host.mjs. */
export const commands = {
  /** Starts servers on one new store. */
  async open({ policy, operation, servers: count }) {
    const folder = mkdtempSync(join(tmpdir(), "custody-test-"));
    closers.push(() => rmSync(folder, { recursive: true, force: true }));
    const store = join(folder, "store");
    const operations = operation ? [notifying(runs)] : undefined;
    const servers: Awaited<ReturnType<typeof startServer>>[] = [];
    while (servers.length < count) {
      const server = await startServer({ store, policy, operations, port: 0, sweepEvery: 0 });
      servers.push(server);
      closers.push(server.close);
    }
    return { store, urls: servers.map(({ url }) => url), token: servers[0]?.adminToken };
  },
  runs: () => runs,
  async close() {
    for (const close of closers.reverse()) await close();
    closers = [];
    runs = {};
    return {};
  },
};
