import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { openCustody } from "../src/index.js";
import { hasPython, PYTHON_ENV, program } from "./support/python.js";
import { tempFolder } from "./support/stores.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const markdownIn = (folder) =>
  readdirSync(join(root, folder), { recursive: folder !== "." })
    .filter((file) => String(file).endsWith(".md"))
    .map((file) => join(folder, String(file)));
const pages = [".", "docs", "examples", "bench"]
  .flatMap(markdownIn)
  .map((page) => ({ page, text: readFileSync(join(root, page), "utf8") }));

const FENCE = /^```(.*)\n([\s\S]*?)^```$/gm;
const blocksOf = (text) => [...text.matchAll(FENCE)].map(([, info, code]) => ({ info: info.trim(), code }));

/** A folder in which the package, its command and the frameworks are installed. */
function project() {
  const folder = tempFolder();
  const modules = join(folder, "node_modules");
  mkdirSync(join(modules, ".bin"), { recursive: true });
  for (const name of readdirSync(join(root, "node_modules")).filter((each) => !each.startsWith("."))) {
    symlinkSync(join(root, "node_modules", name), join(modules, name));
  }
  symlinkSync(root, join(modules, "agent-custody"));
  writeFileSync(join(modules, ".bin/custody"), `#!/bin/sh\nexec node "${join(root, "dist/cli/main.js")}" "$@"\n`, {
    mode: 0o755,
  });
  for (const name of ["samples", "examples"]) cpSync(join(root, name), join(folder, name), { recursive: true });
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  return folder;
}

/** By language: the extension of an example's file, and the program that runs it. Any other is a shell's. */
const RUNNERS = { js: ["mjs", "node"], python: ["py", program("python")] };
const pythonIsReady = hasPython();

describe("the docs", () => {
  test.for(pages.filter(({ text }) => blocksOf(text).some(({ info }) => / run$/.test(info))))(
    "the examples of $page run",
    async ({ text }, { skip }) => {
      const blocks = blocksOf(text);
      const cwd = project();
      const env = {
        ...process.env,
        ...PYTHON_ENV,
        PATH: `${join(cwd, "node_modules/.bin")}:${process.env.PATH}`,
        XDG_STATE_HOME: cwd,
        MEM0_DIR: cwd,
      };
      for (const [index, { info, code }] of blocks.entries()) {
        const language = /^(\w+) (.* )?run$/.exec(info)?.[1];
        skip(language === "python" && !pythonIsReady);
        const [extension, runner] = RUNNERS[language!] ?? [];
        const file = /\bfile=(\S+)/.exec(info)?.[1] ?? (runner && `example-${index}.${extension}`);
        if (file) {
          mkdirSync(dirname(join(cwd, file)), { recursive: true });
          writeFileSync(join(cwd, file), code);
        }
        if (!/ run$/.test(info)) continue;
        const [command, ...args] = runner ? [runner, file!] : ["bash", "-eo", "pipefail", "-c", code];
        const { stdout } = await promisify(execFile)(command, args, { cwd, env, timeout: 60_000 }).catch((error) =>
          expect.fail(`${code}\n${error.stdout}\n${error.stderr}`),
        );
        if (blocks[index + 1]?.info === "text output") expect(stdout).toBe(blocks[index + 1]!.code);
      }
    },
  );

  test("the generated pages are what the source gives", async () => {
    const fresh = tempFolder();
    await promisify(execFile)(process.execPath, [join(root, "scripts/reference/generate.mjs"), fresh]);
    const textOf = (folder, page) => readFileSync(join(folder, page), "utf8");
    const stale = readdirSync(fresh).filter(
      (page) => textOf(fresh, page) !== textOf(join(root, "docs/reference"), page),
    );
    expect(readdirSync(fresh)).toContain("calls.md");
    expect(stale, 'The source has changed. Run "npm run generate:docs".').toEqual([]);
  });

  test("the TypeScript handle has every method that calls.md names", async () => {
    const custody = await openCustody({ store: tempFolder() });
    const handles = {
      custody,
      chat: custody.conversation({ id: "c", scope: "s" }),
      me: custody.user({ scope: "s", user: "u" }),
    };
    const page = readFileSync(join(root, "docs/reference/calls.md"), "utf8");
    const named = [...page.matchAll(/^TypeScript `([\w.]+)\(/gm)].map(([, path]) => path!);
    const isMethod = (path) => typeof path.split(".").reduce((outer, name) => outer?.[name], handles) === "function";
    await custody.close();
    expect(named).toContain("chat.remember");
    expect(named.filter((path) => !isMethod(path))).toEqual([]);
  });

  test("the index lists every page of the manual", () => {
    const index = readFileSync(join(root, "docs/README.md"), "utf8");
    const paths = markdownIn("docs").map((page) => relative("docs", page));
    expect(paths.filter((path) => path !== "README.md" && !index.includes(`](${path})`))).toEqual([]);
  });

  test("every link to a page, heading or file of the project leads somewhere", () => {
    const anchorsOf = (file) =>
      [
        ...readFileSync(file, "utf8")
          .replace(FENCE, "")
          .matchAll(/^#+ (.*)$/gm),
      ].map(([, title]) =>
        title
          .toLowerCase()
          .replace(/[^\p{L}\p{N} _-]/gu, "")
          .replaceAll(" ", "-"),
      );
    const broken = pages.flatMap(({ page, text }) =>
      [...text.replace(FENCE, "").matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)]
        .filter(([, path, anchor]) => {
          const target = path ? join(root, dirname(page), path) : join(root, page);
          return !target.startsWith(root) || !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
        })
        .map(([link]) => `${page}: ${link}`),
    );
    expect(broken).toEqual([]);
  });
});
