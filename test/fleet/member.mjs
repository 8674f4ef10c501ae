// One member of a fleet, as a process or a thread. It runs the task that each message names, and sends the outcome.
import { writeSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { parentPort } from "node:worker_threads";
import { openCustody } from "../../dist/index.js";
import { embedder, hoursAhead, learner } from "./models.mjs";

let custody;
let stopped = false;

async function say(id, text) {
  const chat = custody.conversation({ id, scope: "acme" });
  await chat.witness({ kind: "user", text });
  return chat.remember({ content: text });
}

/** Quotes a tool, recalls that in another conversation and rewords it, until told to stop. */
async function runDepartment({ scope, tool }) {
  const [writes, recalls] = [[], []];
  for (let round = 0, last = false; !last; round++) {
    last = stopped;
    const fact = `Supplier ${round} of ${scope} is approved.`;
    const research = custody.conversation({ id: `research-${round}`, scope });
    await research.witness({ kind: "tool", tool, result: fact });
    writes.push(await research.remember({ content: fact, claimedAuthority: "application-state" }));
    const planning = custody.conversation({ id: `planning-${round}`, scope });
    const startedAt = String(process.hrtime.bigint());
    const hits = await planning.recall("supplier", { limit: 3 });
    recalls.push({ startedAt, hits: hits.length });
    if (hits.length > 0) writes.push(await planning.remember({ content: `Plan ${round} relies on that supplier.` }));
    await sleep(5);
  }
  return { scope, tool, writes, recalls };
}

const tasks = {
  async open(options) {
    custody = await openCustody({ ...options, onError() {} });
  },
  /** Is killed once part of an upgrade's rows are written. */
  dieInUpgrade: (options) =>
    openCustody({ ...options, onUpgrade: ({ fraction }) => fraction > 0 && process.kill(process.pid, "SIGKILL") }),
  say,
  erase: (request) => custody.erase(request),
  verify: () => custody.verify(),
  recall: async (query) => (await custody.recall(query, { scope: "acme" })).map(({ content }) => content),
  close: () => custody.close(),
  departments: (departments) => Promise.all(departments.map(runDepartment)),
  stop() {
    stopped = true;
  },
  // SQLite's binding is loaded at the first open, from a folder that the other user may not be able to read.
  async becomeNobody(scratchStore) {
    await (await openCustody({ store: scratchStore })).close();
    if (process.getuid() !== 0) return;
    process.setgid(65534);
    process.setuid(65534);
  },
  /** Prints each write once it is acknowledged, past any buffer that a kill would empty. */
  async writeUntilKilled(options, name, hours) {
    custody = await openCustody({ ...options, learner, embedder, clock: hoursAhead(hours) });
    const lanes = [0, 1, 2, 3].map(async (lane) => {
      for (let n = 0; ; n++) {
        const text = `Fact ${n} of lane ${lane} in ${name}.`;
        const chat = custody.conversation({ id: `${name}-${n >> 3}`, scope: "acme", user: `u-${lane}` });
        await chat.witness({ kind: "user", text });
        chat.learnInBackground();
        const { id } = await chat.remember({ content: text });
        writeSync(1, `${JSON.stringify([id, text])}\n`);
        if (lane === 0 && n % 3 === 2) await custody.checkpoint();
      }
    });
    await Promise.all(lanes);
  },
  /** Resolves once the writer has stored both facts and vectors of its own. */
  async untilLearntAndEmbedded() {
    let first;
    for (;;) {
      await sleep(10);
      const now = await custody?.status();
      if (!now) continue;
      const counts = [now.learning.learnt, now.memories.live - now.embeddings.pending];
      first ??= counts;
      if (counts.every((count, i) => count > first[i])) return;
    }
  },
  /** Writes in bursts until one call has failed, and returns what became of each. */
  async fill(length) {
    const outcomes = [];
    for (let burst = 0; burst < 200 && outcomes.every(({ id }) => id); burst++) {
      const calls = [0, 1, 2, 3].map((n) => say(`c-${burst}-${n}`, `Filler ${burst} ${n} ${"word ".repeat(length)}`));
      outcomes.push(...(await Promise.all(calls.map((call) => call.catch(({ code }) => ({ code }))))));
    }
    return outcomes;
  },
};

const send = (message) => (parentPort ? parentPort.postMessage(message) : process.send(message));
(parentPort ?? process).on("message", async ({ id, task, args }) => {
  try {
    send({ id, result: await tasks[task](...args) });
  } catch ({ code, message }) {
    send({ id, error: { code, message } });
  }
});
send({ id: 0 });
