import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { SMALL_SCOPE } from "../fleet.mjs";
import { COMMAND, environmentFor } from "../workshop.mjs";
import { once, typical } from "./stopwatch.mjs";

/** Runs the command on a store, and resolves with the bytes that it printed. */
export const commandFor =
  (options) =>
  async (...args) => {
    const settings = { env: environmentFor(options), maxBuffer: Infinity, encoding: "buffer" };
    const all = [COMMAND, ...args, "--json", "--store", options.store];
    return (await promisify(execFile)(process.execPath, all, settings)).stdout;
  };

/** Times whole runs of the command, in milliseconds, under the names of `timeFeatures`. */
export async function* timeCommands(options, text, longJobs) {
  const run = commandFor(options);
  const revoke = ["revoke", "--tool", "vendor_portal", "--reason", "survey"];
  yield ["recall, 1,000 in scope", await typical(3, () => run("recall", text.question(), "--scope", SMALL_SCOPE))];
  yield ["why, by text", await typical(3, () => run("why", "--text", text.sentence()))];
  yield ["review queue", await once(() => run("review", "list"))];
  yield ["trust list", await once(() => run("trust", "list"))];
  yield ["preview 5%", await once(() => run(...revoke))];
  let incident;
  yield ["revoke 5%", await once(async () => (incident = JSON.parse(await run(...revoke, "--yes"))))];
  const asOf = new Date().toISOString();
  yield ["status", await once(() => run("status"))];
  yield ["list the alerts", await once(() => run("alert", "list"))];
  yield ["lift", await once(() => run("incident", "lift", incident.id, "--reason", "survey"))];
  yield ["list as of before the lift", await once(() => run("list", "--as-of", asOf, "--limit", "100"))];
  yield ["sweep", await once(() => run("sweep"))];
  yield ["export the newest entries", await once(() => run("export", "--since", asOf))];
  if (!longJobs) return;
  yield ["export", await once(() => run("export"))];
  yield ["audit report", await once(() => run("report"))];
}
