import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
/** dagre's own bundle holds graphlib. */
const BUNDLED = ["preact", "@dagrejs/dagre", "@dagrejs/graphlib"];

export async function buildConsole(outdir = join(root, "dist/console")) {
  await build({
    absWorkingDir: join(root, "src/console"),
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
    logLevel: "warning",
  });
  const notices = BUNDLED.map(
    (name) => `${name}\n\n${readFileSync(join(root, "node_modules", name, "LICENSE"), "utf8")}`,
  );
  writeFileSync(join(outdir, "licenses.txt"), notices.join("\n\n"));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await buildConsole();
