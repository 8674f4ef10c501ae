import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

/** Loading these as a hundred small files would take longer than all the rest of a short command. */
const INLINED = ["zod", "stemmer"];

/** Bundles the command. Its chunks stay in dist/cli, so that paths relative to a module still hold. */
export async function buildCommand(outdir = "dist/cli") {
  const { dependencies, peerDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
  await build({
    entryPoints: ["src/cli/main.ts"],
    outdir,
    chunkNames: "chunk-[hash]",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20",
    external: Object.keys({ ...dependencies, ...peerDependencies }).filter((name) => !INLINED.includes(name)),
    logLevel: "warning",
  });
  const notice = (name) =>
    `${name}\n\n${readFileSync(`node_modules/${name}/${name === "zod" ? "LICENSE" : "license"}`, "utf8")}`;
  writeFileSync(`${outdir}/licenses.txt`, INLINED.map(notice).join("\n\n"));
}
