import { availableParallelism, cpus } from "node:os";
import { parseArgs } from "node:util";
import { Workshop } from "./workshop.mjs";

const TARGETS = [
  "gate",
  "remember",
  "long-conversation",
  "disk",
  "recall",
  "keyed",
  "mem0",
  "meaning",
  "meaning-scope",
  "revoke",
  "verify",
  "ingest",
  "postgres",
  "postgres-scale",
  "plans",
  "frameworks",
  "python",
  "http",
  "mcp",
];

const { values } = parseArgs({
  options: {
    seed: { type: "string", default: "1" },
    size: { type: "string", default: "1000000" },
    only: { type: "string", default: TARGETS.join(",") },
    keep: { type: "string" },
  },
});
const [seed, size, only] = [Number(values.seed), Number(values.size), values.only.split(",")];
if (!Number.isInteger(seed) || !(size >= 10_000 && size % 1000 === 0) || only.some((name) => !TARGETS.includes(name))) {
  console.error(
    `Usage: npm run bench -- [--seed N] [--size THOUSANDS_FROM_10000] [--only ${TARGETS.join(",")}] [--keep DIR]`,
  );
  process.exit(2);
}

console.log(
  `Seed ${seed}, size ${size}, Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model}\n`,
);
console.log("| Work | Baseline | Measured | Ratio | Target | Met |\n| --- | --- | --- | --- | --- | --- |");
const shop = new Workshop({ seed, size, keep: values.keep });
try {
  for (const name of only) {
    const { rows } = await import(`./rows/${name}.mjs`);
    for await (const { work, baseline, figures, result, target, met } of rows(shop)) {
      const verdict = met === undefined ? "" : met ? "yes" : "**no**";
      console.log(`| ${[work, baseline, figures, result, target, verdict].join(" | ")} |`);
    }
    await shop.tidy();
  }
} finally {
  await shop.close();
}
