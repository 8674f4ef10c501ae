import { parseArgs } from "node:util";
import { short } from "../timing.mjs";
import { Workshop } from "../workshop.mjs";
import { timeAgents } from "./agents.mjs";
import { timeCommands } from "./command.mjs";
import { timeConsole } from "./console.mjs";
import { bytesPerRecord } from "./disk.mjs";
import { timeFeatures } from "./features.mjs";
import { timeShapes } from "./shapes.mjs";
import { timeStalls } from "./stalls.mjs";

const { values } = parseArgs({
  options: {
    seed: { type: "string", default: "7" },
    sizes: { type: "string", default: "1000,100000,1000000" },
    stores: { type: "string", default: "SQLite,PostgreSQL" },
    only: { type: "string", default: "library,http,command,console,agents,stalls,shapes,disk" },
    keep: { type: "string" },
  },
});
const [seed, sizes] = [Number(values.seed), values.sizes.split(",").map(Number)];
const shop = new Workshop({ seed, keep: values.keep });
const tables = new Map();

async function record(part, column, measure) {
  if (!values.only.split(",").includes(part)) return;
  const table = tables.get(part) ?? tables.set(part, new Map()).get(part);
  for await (const [row, value] of await measure()) {
    table.set(row, { ...table.get(row), [column]: typeof value === "number" ? short(value) : value });
    console.error(`${part}, ${column}: ${row}: ${table.get(row)[column]}`);
  }
}

/** The options of a generated store of either kind. */
async function generated(kind, size) {
  return kind === "SQLite" ? { store: await shop.filled(size) } : (await shop.filledPostgres(size)).options;
}

async function twoHandles(kind) {
  const options = kind === "SQLite" ? { store: shop.path("store") } : (await shop.postgres()).options;
  return [await shop.open(options), await shop.open(options)];
}

try {
  for (const kind of values.stores.split(",")) {
    for (const size of values.only === "shapes" || values.only === "disk" ? [] : sizes) {
      const column = `${kind} ${short(size)}`;
      const options = await generated(kind, size);
      await record("library", column, async () => timeFeatures(await shop.open(options), seed));
      await record("command", column, () => timeCommands(options, seed));
      const server = await shop.serve(options);
      await record("http", column, () => timeFeatures(server.client, seed));
      await record("console", column, () => timeConsole(server));
      if (size === sizes.at(-1)) await record("stalls", column, () => timeStalls(server.client, seed));
      await record("agents", column, () => timeAgents(shop, options));
      await shop.tidy();
    }
    await record("shapes", kind, () => timeShapes(() => twoHandles(kind), seed, 100_000));
    await record("disk", kind, () => bytesPerRecord(shop, kind));
    await shop.tidy();
  }
} finally {
  await shop.close();
}

for (const [part, table] of tables) {
  const columns = [...new Set([...table.values()].flatMap(Object.keys))];
  const line = (cells) => console.log(`| ${cells.join(" | ")} |`);
  console.log();
  line([part, ...columns]);
  line(["---", ...columns.map(() => "---:")]);
  for (const [row, cells] of table) line([row, ...columns.map((column) => cells[column] ?? "")]);
}
