import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;

function noticeOf(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const files = readdirSync(folder).filter((file) => /^(licen[sc]e|copying|notice)/i.test(file));
  if (files.length === 0 && !license) throw new Error(`${name} states no licence, so it cannot be bundled.`);
  const texts = files.map((file) => readFileSync(join(folder, file), "utf8").trim());
  const credit = `The package holds no licence file. Its author is ${author?.name ?? author ?? "not named"}.`;
  return `${name} ${version} (${license ?? "see below"})\n\n${texts.join("\n\n") || credit}\n`;
}

/**
 * Writes the licence of every package that has code in a bundle. The metafile's paths start at `base`.
 * `inlined` lists the folders of packages that another has inlined, which no metafile shows.
 */
export function writeLicenses(outdir, metafile, base = ".", inlined = []) {
  const inputs = Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
  const folders = new Set(inputs.flatMap((path) => path.match(PACKAGE_FOLDER) ?? []));
  const notices = new Set([...folders, ...inlined].map((folder) => noticeOf(resolve(base, folder))));
  writeFileSync(join(outdir, "licenses.txt"), [...notices].sort().join(`\n${"-".repeat(80)}\n\n`));
}
