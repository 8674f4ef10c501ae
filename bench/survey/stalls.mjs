import { setTimeout as sleep } from "node:timers/promises";
import { SMALL_SCOPE } from "../fleet.mjs";
import { textSource } from "../text.mjs";
import { quantile, short, time } from "../timing.mjs";
import { drain } from "./stopwatch.mjs";

/**
 * What a server's other callers see during each long job: the 99th percentile of a write and of a read. One of each
 * is sent every 10 ms whether or not the last has been answered, so that a stall counts for all that it delays.
 */
export async function* timeStalls(client, seed) {
  const text = textSource(seed);
  const chat = client.conversation({ id: `bystander-${seed}`, scope: "bystander" });
  let incident;
  let asOf;
  const jobs = {
    nothing: () => sleep(1000),
    "revoke 5%": async () => {
      incident = await client.revoke({ tool: "vendor_portal", reason: "survey" });
      asOf = new Date();
    },
    lift: () => client.incidents.lift(incident.id, { reason: "survey" }),
    "list as of before the lift": () => client.list({ asOf }),
    export: () => drain(client.export()),
    "audit report": () => client.report(),
    verify: () => client.verify(),
    "erase 0.5%": () => client.erase({ scope: "acme/team-7", reason: "survey" }),
  };
  for (const [name, job] of Object.entries(jobs)) {
    const [writes, reads] = [[], []];
    const timer = setInterval(() => {
      writes.push(time(() => chat.witness({ kind: "model", text: text.sentence() })));
      reads.push(time(() => client.recall(text.question(), { scope: SMALL_SCOPE })));
    }, 10);
    await job();
    await sleep(20);
    clearInterval(timer);
    const slow = async (pending) => short(quantile(await Promise.all(pending), 0.99));
    yield [name, `${await slow(writes)}, ${await slow(reads)}`];
  }
}
