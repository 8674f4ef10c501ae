import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { writeLicenses } from "./licenses.mjs";

/** The library depends on these too, but loading them file by file would take most of a short command's time. */
const INLINED = ["zod", "stemmer", "lru-cache"];
/** Bundled CommonJS packages load Node's modules with `require`, which an ES module lacks. */
const REQUIRE =
  'import { createRequire as requireFor } from "node:module"; const require = requireFor(import.meta.url);';

/**
 * Bundles the command with the packages that only it uses, which are therefore devDependencies.
 * Its chunks stay in dist/cli, so that paths relative to a module still hold.
 */
export async function buildCommand(outdir = "dist/cli") {
  const { dependencies, peerDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
  const { metafile } = await build({
    entryPoints: ["src/cli/main.ts"],
    outdir,
    chunkNames: "chunk-[hash]",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20.16",
    external: Object.keys({ ...dependencies, ...peerDependencies }).filter((name) => !INLINED.includes(name)),
    // Its default entry hides its own files from a bundler.
    alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
    // Less to parse at each start. Names stay, so that a stack trace can be read.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    metafile: true,
    logLevel: "warning",
  });
  // Only the chunk with esbuild's stand-in for `require` needs the real one. As a banner, every chunk would load it.
  for (const chunk of Object.keys(metafile.outputs)) {
    const code = readFileSync(chunk, "utf8");
    if (/typeof\s+require\b/.test(code)) writeFileSync(chunk, `${REQUIRE}\n${code}`);
  }
  const bundled = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
  if (bundled.some((path) => path.endsWith("zod/v4/locales/fr.js")))
    throw new Error(
      'All of zod was bundled, which slows every command. Import from "zod/v4/core", not through z.core.',
    );
  // The MCP SDK inlines this, and ajv, which Fastify brings too.
  writeLicenses(outdir, metafile, ".", ["node_modules/content-type"]);
}
