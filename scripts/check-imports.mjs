import { readdirSync, readFileSync } from "node:fs";
import { join, posix, sep } from "node:path";
import { fileURLToPath } from "node:url";

/** From the top. A folder may import from its own row and those below. */
const LAYERS = [
  ["cli"],
  ["server", "demo", "console"],
  ["integrations"],
  ["mcp"],
  ["agent"],
  ["drafts", "transcripts"],
  ["index.ts", "sdk"],
  ["engine"],
  ["store"],
  ["api", "platform"],
  ["core", "ledger"],
];
/** The path in `from "./a.js"`, `import "./a.js"` and `import("./a.js")`. Types count: they too tie folders together. */
const RELATIVE_IMPORT = /\b(?:from|import)\s*\(?\s*"(\.\.?\/[^"]+)"/g;

const rowOf = (path) => LAYERS.findIndex((row) => row.includes(path.split("/")[0].replace(/\.js$/, ".ts")));

function importsOf(root, file) {
  const paths = readFileSync(join(root, file), "utf8").matchAll(RELATIVE_IMPORT);
  return [...paths].map(([, path]) => ({ file, target: posix.join(posix.dirname(file), path) }));
}

function layerBreach({ file, target }) {
  if (rowOf(target) < rowOf(file)) return `${file} imports ${target}, which is above it.`;
  if (target.startsWith("store/") && rowOf(file) < rowOf("engine"))
    return `${file} imports ${target}, but only the engine touches the store.`;
  return [];
}

/** For each folder, the sibling folders that it imports, each with one import that shows it. */
function folderGraph(imports) {
  const graph = new Map();
  for (const { file, target } of imports) {
    const from = file.split("/").slice(0, -1);
    const to = target.split("/").slice(0, -1);
    const depth = from.findIndex((name, i) => name !== to[i]);
    if (depth < 0 || depth === to.length) continue;
    const folderOf = (names) => names.slice(0, depth + 1).join("/");
    const edges = graph.get(folderOf(from)) ?? new Map();
    graph.set(folderOf(from), edges.set(folderOf(to), `${file} imports ${target}`));
  }
  return graph;
}

function cycles(graph) {
  const found = [];
  const done = new Set();
  const visit = (folder, trail) => {
    const start = trail.findIndex((step) => step.folder === folder);
    if (start >= 0) found.push(trail.slice(start).map((step) => step.example));
    if (start >= 0 || done.has(folder)) return;
    for (const [next, example] of graph.get(folder) ?? []) visit(next, [...trail, { folder, example }]);
    done.add(folder);
  };
  for (const folder of graph.keys()) visit(folder, []);
  return found.map((examples) => `Folders form a cycle: ${examples.join(", and ")}.`);
}

const root = process.argv[2] ?? fileURLToPath(new URL("../src", import.meta.url));
const files = readdirSync(root, { recursive: true })
  .filter((file) => /\.tsx?$/.test(file))
  .map((file) => file.replaceAll(sep, "/"));
const imports = files.flatMap((file) => importsOf(root, file));
const breaches = [
  ...files.filter((file) => rowOf(file) < 0).map((file) => `${file} is in no layer. Add its folder to LAYERS.`),
  ...imports.flatMap(layerBreach),
  ...cycles(folderGraph(imports)),
];
for (const breach of breaches) console.error(breach);
process.exitCode = breaches.length > 0 ? 1 : 0;
