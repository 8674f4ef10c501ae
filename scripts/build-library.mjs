import { readFileSync } from "node:fs";
import { build } from "esbuild";
import { writeLicenses } from "./licenses.mjs";

/** Other scripts read these from dist. */
const FOR_SCRIPTS = ["src/core/policy-schema.ts", "src/store/tables.ts"];

/**
 * Makes each import of a name from these packages a look-up at run time. Node and bundlers refuse a module that
 * imports a name which is missing, before an adapter's check could say which version it needs.
 */
const lookUpNamesOf = (peers) => ({
  name: "look-up-names",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: new RegExp(`^(${peers.join("|")})(/|$)`) }, ({ path, kind, namespace }) => {
      const importsNames = kind === "import-statement" && !path.endsWith(".json");
      return importsNames && namespace !== "peer" ? { path, namespace: "peer" } : { path, external: true };
    });
    onLoad({ filter: /^/, namespace: "peer" }, ({ path }) => ({ contents: `export * from "${path}";` }));
  },
});

/**
 * Bundles each export and worker of package.json, since loading our modules file by file would take 40% of the time of
 * an import. The entries share chunks, so that a class such as `CustodyError` exists once. Packages stay outside,
 * but for the stemmers: the stored search terms depend on their version, and we use few of them.
 */
export async function buildLibrary() {
  const { exports, imports, dependencies, peerDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
  const files = [...Object.values(exports).flatMap((entry) => entry.default ?? []), ...Object.values(imports)];
  const { metafile } = await build({
    entryPoints: [...files.map((file) => file.replace(/^\.\/dist\/(.*)\.js$/, "src/$1.ts")), ...FOR_SCRIPTS],
    outbase: "src",
    outdir: "dist",
    chunkNames: "chunks/[name]-[hash]",
    bundle: true,
    splitting: true,
    external: Object.keys({ ...dependencies, ...peerDependencies }),
    format: "esm",
    platform: "node",
    target: "node20.16",
    plugins: [lookUpNamesOf(Object.keys(peerDependencies))],
    metafile: true,
    logLevel: "warning",
  });
  writeLicenses("dist", metafile);
}
