import { parseArgs } from "node:util";
import { textSource } from "../text.mjs";
import { short } from "../timing.mjs";
import { Workshop } from "../workshop.mjs";
import { startAdapters, timeAdapters, timeAgents } from "./agents.mjs";
import { timeAlerts } from "./alerts.mjs";
import { timeCommands } from "./command.mjs";
import { storePages, timeConsole } from "./console.mjs";
import { SURVEY_POLICY } from "./data.mjs";
import { bytesPerRecord } from "./disk.mjs";
import { timeFeatures } from "./features.mjs";
import { timeAudit, timePast } from "./history.mjs";
import { flagsFor, HOST } from "./host/index.mjs";
import { timeInputs } from "./inputs.mjs";
import { timePrograms } from "./programs.mjs";
import { pythonClient } from "./python.mjs";
import { timeShapes } from "./shapes.mjs";
import { timeStalls } from "./stalls.mjs";
import { drain, stopwatch } from "./stopwatch.mjs";
import { Tables } from "./tables.mjs";
import { timeTurnCalls } from "./turns.mjs";

const ON_GENERATED = "library,small-inputs,audit,command,http,python,console,agents,past,stalls".split(",");
const PARTS = [...ON_GENERATED, ..."inputs,programs,turns,adapters,alerts,shapes,disk".split(",")];
/** Above this size, only the library runs the jobs that go through the whole store, and Python runs nothing. */
const LONG_JOBS_UP_TO = 100_000;
const INPUTS = {
  small: { records: 10, plans: 10, messages: 10, documents: 1 },
  large: { records: 10_000, plans: 1000, messages: 1000, documents: 200 },
};

const { values } = parseArgs({
  options: {
    seed: { type: "string", default: "7" },
    sizes: { type: "string", default: "1000,100000,1000000" },
    inputs: { type: "string", default: "small,large" },
    stores: { type: "string", default: "SQLite,PostgreSQL" },
    only: { type: "string", default: PARTS.join(",") },
    keep: { type: "string" },
    write: { type: "boolean" },
  },
});
const [seed, sizes, only] = [Number(values.seed), values.sizes.split(",").map(Number), values.only.split(",")];
const stores = values.stores.split(",");
/** What an interface adds to a call is the same on each store, so the slower parts measure it on one. */
const isFirst = (kind) => kind === stores[0];
const inputs = values.inputs.split(",").map((name) => INPUTS[name]);
if (only.some((part) => !PARTS.includes(part)) || inputs.includes(undefined)) {
  console.error(`--only takes any of ${PARTS.join(",")}, and --inputs any of ${Object.keys(INPUTS).join(",")}.`);
  process.exit(2);
}
const shop = new Workshop({ seed, keep: values.keep });
const tables = new Tables();
// Not the seed of the generated stores, or the survey would write their sentences again.
const text = textSource(seed + 1);

async function record(part, column, measure) {
  if (only.includes(part)) for await (const [row, value] of await measure()) tables.add(part, row, column, value);
}

const emptyStore = async (kind) =>
  kind === "SQLite" ? { store: shop.path("store") } : (await shop.postgres()).options;

/** A store's options under the survey's policy, and a handle that has the operations but no learner or embedder. */
async function opened(location) {
  const options = { ...location, policy: SURVEY_POLICY };
  return { options, custody: await shop.open({ ...options, operations: HOST.operations }) };
}

async function surveyGenerated(kind, size) {
  const column = `${kind} ${short(size)}`;
  const location = kind === "SQLite" ? { store: await shop.filled(size) } : (await shop.filledPostgres(size)).options;
  const { options, custody } = await opened(location);
  const longJobs = size <= LONG_JOBS_UP_TO;
  const run = { ...stopwatch(), text, longJobs };
  const startedAt = new Date().toISOString();
  await record("library", column, () => timeFeatures({ ...run, custody, longJobs: true }));
  await record("small-inputs", column, async () => {
    const learning = await shop.open({ ...options, ...HOST, embedder: undefined });
    return timeInputs({ ...run, custody: learning, setup: custody, scope: "acme/inputs", size: INPUTS.small });
  });
  await record("audit", column, () => timeAudit(custody));
  await record("command", column, () => timeCommands(options, text, longJobs));
  const server = await shop.serveBeside(custody, options);
  await record("http", column, () => timeFeatures({ ...run, custody: server.client }));
  if (longJobs && isFirst(kind))
    await record("python", column, () => timeFeatures({ ...run, ...pythonClient(shop, server) }));
  await record("console", column, () => timeConsole(server, storePages(startedAt)));
  await record("agents", column, () => timeAgents(shop, custody, options, text));
  if (size === sizes.at(-1)) await record("stalls", column, () => timeStalls(server.client, seed));
  await record("past", column, () => timePast(custody, text));
}

const hostedServer = ({ custody, options }) =>
  shop.serveBeside(custody, options, flagsFor("learner", "embedder", "operations"));

const HANDLES = {
  library: async ({ options }) => ({ custody: await shop.open({ ...options, ...HOST }), ...stopwatch() }),
  HTTP: async (store) => ({ custody: (await hostedServer(store)).client, ...stopwatch() }),
  Python: async (store) => pythonClient(shop, await hostedServer(store)),
};

/** Measures each size of input in turn, on a new store. `start` is given that store, and returns the measure. */
async function recordInputs(part, kind, column, start) {
  await record(part, column, async function* () {
    const measure = await start(await opened(await emptyStore(kind)));
    // Or the small input, which comes first, would pay for compiling the code.
    if (inputs.length > 1) await drain(measure(INPUTS.small, "acme/warm-up"));
    for (const size of inputs) yield* measure(size, `acme/inputs-${size.records}`);
  });
  await shop.tidy();
}

async function surveyInputs(kind) {
  for (const [name, connect] of Object.entries(isFirst(kind) ? HANDLES : { library: HANDLES.library })) {
    await recordInputs("inputs", kind, `${kind}, ${name}`, async (store) => {
      const run = { ...(await connect(store)), setup: store.custody, text, embeds: true, erasesAll: true };
      return (size, scope) => timeInputs({ ...run, size, scope });
    });
  }
  for (const size of inputs) {
    await record("programs", kind, async () => {
      const { custody, options } = await opened(await emptyStore(kind));
      return timePrograms(shop, custody, options, text, size);
    });
    await shop.tidy();
  }
  await recordInputs("turns", kind, kind, async ({ custody, options }) => {
    const server = await shop.serveBeside(custody, options);
    return (size, scope) => timeTurnCalls(server, text, scope, size);
  });
  if (!isFirst(kind)) return;
  await recordInputs("adapters", kind, kind, async ({ options }) => {
    const custody = await shop.open(options);
    const adapters = await startAdapters(shop, custody, await shop.serveBeside(custody, options));
    return (size) => timeAdapters(adapters, text, size);
  });
}

async function twoHandles(kind) {
  const options = await emptyStore(kind);
  return [await shop.open(options), await shop.open(options)];
}

try {
  for (const kind of stores) {
    for (const size of only.some((part) => ON_GENERATED.includes(part)) ? sizes : []) {
      await surveyGenerated(kind, size);
      await shop.tidy();
    }
    await surveyInputs(kind);
    await record("alerts", kind, () => timeAlerts(shop, () => emptyStore(kind), text, inputs.at(-1).records));
    await record("shapes", kind, () => timeShapes(() => twoHandles(kind), seed, 100_000));
    await record("disk", kind, () => bytesPerRecord(shop, kind));
    await shop.tidy();
  }
} finally {
  await shop.close();
  // Also after a failure, so that what a long run has measured is not lost.
  tables.print();
  if (values.write) tables.write();
}
