import { readdirSync, readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join, posix, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { build, transform } from "esbuild";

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
const INTERFACES = LAYERS.slice(0, 7).flat();
const PURE = LAYERS.at(-1);
const PURE_PACKAGES = ["zod", "stemmer", "node:crypto", "node:querystring"];

/** Every method of `Custody`, and of what it hands out, that changes a store. */
export const WRITING_METHODS = [
  ...["witness", "remember", "recall", "importConversation", "plan", "apply", "resume", "undo", "undoActions"],
  ...["revoke", "erase", "amend", "lift", "grant", "withdraw", "pin", "approve", "reject"],
  ...["create", "mint", "checkpoint", "sweep", "close", "act", "propose", "recover", "settle", "sync", "forget"],
];

/** Globals through which code is loaded, or the outside reached, with no import. */
const ESCAPES = ["require", "eval", "Function", "Reflect", "globalThis", "global", "process", "fetch", "import.meta"];
const CLOCKS = ["Date.now", "performance", "setTimeout", "setInterval", "Temporal.Now"];

const folderOf = (file) => file.split("/")[0];
const layerOf = (file) => LAYERS.findIndex((row) => row.includes(folderOf(file)));
const loaderOf = (file) => (file.endsWith("x") ? "tsx" : "ts");
/** Prints code in one form, with no comments and with every import kept. */
const PLAIN = {
  tsconfigRaw: { compilerOptions: { verbatimModuleSyntax: true } },
  minifyWhitespace: true,
  legalComments: "none",
};
const COMPUTED_IMPORT = /\bimport\((?!"[^"\\]*"\))/g;

/** For each file, the files and packages that it imports, re-exports or loads by a literal name. */
async function importsOf(sources) {
  const imports = new Map([...sources.keys()].map((file) => [file, new Set()]));
  const fileAt = (path) => [".ts", ".tsx"].map((end) => path.replace(/\.js$/, end)).find((each) => sources.has(each));
  const setup = (bundler) => {
    bundler.onResolve({ filter: /./ }, ({ kind, path, importer }) => {
      if (kind === "entry-point") return { path, namespace: "source" };
      const joined = posix.join(posix.dirname(importer), path);
      imports.get(importer).add(path.startsWith(".") ? (fileAt(joined) ?? path) : path);
      return { external: true };
    });
    bundler.onLoad({ filter: /./ }, async ({ path }) => {
      const { code } = await transform(sources.get(path), { loader: loaderOf(path), ...PLAIN });
      // esbuild would search the disk for these. `usesOf` reports them.
      return { contents: code.replace(COMPUTED_IMPORT, "computed(") };
    });
  };
  const entryPoints = [...sources.keys()].map((file, i) => ({ in: file, out: String(i) }));
  const output = { bundle: true, write: false, outdir: "unused", format: "esm", logLevel: "silent" };
  await build({ ...output, entryPoints, plugins: [{ name: "list", setup }] });
  return imports;
}

/** What a file's code uses, as esbuild's parser sees it: comments, types and local names do not count. */
async function usesOf(file, source) {
  const globals = [...ESCAPES, ...CLOCKS];
  const { code, mangleCache } = await transform(source, {
    loader: loaderOf(file),
    ...PLAIN,
    define: Object.fromEntries(globals.map((name, i) => [name, `__global_${i}__`])),
    // Renaming a property makes esbuild list it, be it called, destructured, quoted or optional.
    mangleProps: new RegExp(`^(${WRITING_METHODS.join("|")})$`),
    mangleQuoted: true,
    mangleCache: {},
  });
  const used = (names) => names.filter((name) => code.includes(`__global_${globals.indexOf(name)}__`));
  return {
    escapes: [...used(ESCAPES), ...(code.match(COMPUTED_IMPORT) ? ["a computed import"] : [])],
    clocks: [...used(CLOCKS), ...(/\bnew Date(?!\([^)]|\w)|(?<![\w.]|new )Date\(/.test(code) ? ["new Date()"] : [])],
    // A review item has a field named `plan`, so that name counts only where it is called.
    methods: Object.entries(mangleCache).flatMap(([name, renamed]) =>
      name !== "plan" || [`.${renamed}(`, `.${renamed}?.(`, "plan("].some((call) => code.includes(call)) ? name : [],
    ),
    computedCall: /\](\?\.)?\(/.test(code),
  };
}

function* layerBreaches(imports) {
  for (const [file, targets] of imports) {
    if (layerOf(file) < 0) yield `${file} is in no layer. Add its folder to LAYERS.`;
    for (const target of [...targets].filter((each) => imports.has(each))) {
      if (layerOf(target) < layerOf(file)) yield `${file} imports ${target}, which is above it.`;
      if (INTERFACES.includes(folderOf(file)) && folderOf(target) === "store")
        yield `${file} imports ${target}, but an interface never touches the store.`;
    }
  }
}

async function* purityBreaches(sources, imports) {
  for (const [file, source] of sources) {
    if (!PURE.includes(folderOf(file))) continue;
    const { escapes, clocks } = await usesOf(file, source);
    for (const target of imports.get(file)) {
      if (
        !sources.has(target) &&
        !PURE_PACKAGES.includes(isBuiltin(target) ? target.replace(/^(node:)?/, "node:") : target)
      )
        yield `${file} imports ${target}, which is not known to be free of I/O.`;
    }
    for (const name of escapes) yield `${file} uses ${name}, which can do I/O.`;
    for (const name of clocks) yield `${file} reads a clock: ${name}.`;
  }
}

/** Drafts may run only their own code, the pure layer and the model's SDK. Anything else is taken to write. */
async function* draftBreaches(sources, imports) {
  const routes = new Map([...sources.keys()].filter((file) => folderOf(file) === "drafts").map((file) => [file, file]));
  for (const [file, route] of routes) {
    const { escapes, methods, computedCall } = await usesOf(file, sources.get(file));
    for (const name of escapes) yield `${route} uses ${name}, which could reach code that writes.`;
    for (const name of methods) yield `${route} names the writing method ${name}.`;
    if (computedCall && folderOf(file) === "drafts")
      yield `${route} calls a method by a computed name, which could be one that writes.`;
    for (const target of imports.get(file)) {
      const allowed = sources.has(target)
        ? ["drafts", ...PURE].includes(folderOf(target))
        : ["ai", ...PURE_PACKAGES].includes(target);
      if (!allowed) yield `${route} -> ${target} reaches code that may write.`;
      else if (sources.has(target) && !routes.has(target)) routes.set(target, `${route} -> ${target}`);
    }
  }
}

/** Every breach of the layout in a source folder, a sentence each. */
export async function checkImports(root) {
  const files = readdirSync(root, { recursive: true }).filter((file) => /(?<!\.d)\.tsx?$/.test(file));
  const sources = new Map(files.map((file) => [file.replaceAll(sep, "/"), readFileSync(join(root, file), "utf8")]));
  // A type cannot write, but it does tie one layer to another.
  const withTypes = [...sources].map(([file, source]) => [
    file,
    source.replace(/^(import) type |^(export) type (?=\{[^}]*\} from )/gm, "$1$2 "),
  ]);
  const imports = await importsOf(sources);
  const breaches = [...layerBreaches(await importsOf(new Map(withTypes)))];
  for (const check of [purityBreaches, draftBreaches])
    for await (const each of check(sources, imports)) breaches.push(each);
  return breaches;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const breaches = await checkImports(process.argv[2] ?? fileURLToPath(new URL("../src", import.meta.url)));
  for (const breach of breaches) console.error(breach);
  process.exitCode = breaches.length > 0 ? 1 : 0;
}
