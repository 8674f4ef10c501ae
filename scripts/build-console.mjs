import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { writeLicenses } from "./licenses.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));

export async function buildConsole(outdir = join(root, "dist/console")) {
  const source = join(root, "src/console");
  const { metafile } = await build({
    absWorkingDir: source,
    entryPoints: [
      "index.html",
      "icon.svg",
      { in: "main.tsx", out: "console" },
      { in: "styles/index.css", out: "console" },
    ],
    loader: { ".html": "copy", ".svg": "copy" },
    outdir,
    bundle: true,
    minify: true,
    format: "esm",
    target: ["chrome123", "firefox120", "safari17.5"],
    banner: { js: "/*! The licences of the bundled libraries are in licenses.txt. */" },
    legalComments: "eof",
    metafile: true,
    logLevel: "warning",
  });
  // dagre's own bundle holds graphlib.
  writeLicenses(outdir, metafile, source, [join(root, "node_modules/@dagrejs/graphlib")]);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await buildConsole();
