// Writes the generated pages of docs/reference from the source. Give a folder to write elsewhere.
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { callsPage } from "./calls.mjs";
import { commandsPage } from "./commands.mjs";
import { errorsPage } from "./errors.mjs";
import { limitsPage } from "./limits.mjs";
import { readSource } from "./source.mjs";

const MARK = '<!-- Generated from the source by "npm run generate:docs". Do not edit. -->';
const PAGES = { calls: callsPage, commands: commandsPage, errors: errorsPage, limits: limitsPage };

const root = fileURLToPath(new URL("../..", import.meta.url));
const folder = resolve(process.argv[2] ?? join(root, "docs/reference"));
process.chdir(root);
const source = await readSource();
for (const [name, page] of Object.entries(PAGES))
  writeFileSync(join(folder, `${name}.md`), `${[MARK, ...page(source)].filter(Boolean).join("\n\n")}\n`);
