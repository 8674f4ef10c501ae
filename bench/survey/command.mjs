import { spawnSync } from "node:child_process";
import { SMALL_SCOPE } from "../fleet.mjs";
import { textSource } from "../text.mjs";
import { time } from "../timing.mjs";
import { COMMAND, environmentFor } from "../workshop.mjs";
import { typical } from "./features.mjs";

/** Times whole runs of the command, in milliseconds, under the names of `timeFeatures`. */
export async function* timeCommands(options, seed) {
  const text = textSource(seed);
  const run = (args, stdout = "ignore") => {
    const done = spawnSync(process.execPath, [COMMAND, ...args, "--json", "--store", options.store], {
      env: environmentFor(options),
      stdio: ["ignore", stdout, "pipe"],
    });
    if (done.status !== 0) throw new Error(`custody ${args.join(" ")} failed: ${done.stderr}`);
    return done.stdout && JSON.parse(done.stdout);
  };
  const revoke = ["revoke", "--tool", "vendor_portal", "--reason", "survey"];
  yield ["recall, 1,000 in scope", await typical(5, () => run(["recall", text.question(), "--scope", SMALL_SCOPE]))];
  yield ["why, by text", await typical(3, () => run(["why", "--text", text.sentence()]))];
  yield ["review queue", await typical(3, () => run(["review", "list"]))];
  yield ["trust list", await typical(3, () => run(["trust", "list"]))];
  yield ["preview 5%", await time(() => run(revoke))];
  let incident;
  yield ["revoke 5%", await time(() => (incident = run([...revoke, "--yes"], "pipe")))];
  yield ["status", await time(() => run(["status"]))];
  yield ["lift", await time(() => run(["incident", "lift", incident.id, "--reason", "survey"]))];
  yield ["sweep", await time(() => run(["sweep"]))];
  yield ["export", await time(() => run(["export"]))];
}
