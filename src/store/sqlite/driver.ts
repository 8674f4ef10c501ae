import { createRequire } from "node:module";
import Sqlite from "better-sqlite3";
import { CustodyError } from "../../core/errors.js";

/** From version 13 the driver brings its binaries, and needs Node 22. Version 12 gets its binary by an install script. */
const NODE_TAKES_PREBUILT = Number.parseInt(process.versions.node, 10) >= 22;

/**
 * The file that our driver was loaded from, unless it is part of a bundle. Looking it up by name could find another
 * copy, and two copies of SQLite in one process drop each other's locks.
 */
export const driverFile = (): string | undefined =>
  Object.values(createRequire(process.execPath).cache ?? {}).find((module) => module?.exports === Sqlite)?.filename;

/** The commands that give this Node a driver that works, whether or not install scripts are blocked. */
function fixFor(file = ""): string {
  if (file.includes(".pnpm")) {
    const add = NODE_TAKES_PREBUILT ? "better-sqlite3@13" : "better-sqlite3@12 --allow-build=better-sqlite3";
    return `pnpm add ${add} && pnpm dedupe`;
  }
  if (NODE_TAKES_PREBUILT) return "npm install better-sqlite3@13";
  return "npm pkg set allowScripts.better-sqlite3=true --json && npm install better-sqlite3@12 && npm rebuild better-sqlite3 --ignore-scripts=false";
}

export const driverNotBuilt = (cause: unknown): CustodyError =>
  new CustodyError(
    "store-unavailable",
    `better-sqlite3 has no binary for this Node: its install script was blocked, or ran under another Node. In your project, run: ${fixFor(driverFile())}`,
    { cause },
  );

/** Version 13 would crash an older Node with no message. Only npm heeds that when it picks a version. */
export function checkDriver(): void {
  const file = NODE_TAKES_PREBUILT ? undefined : driverFile();
  if (!file) return;
  const { version } = createRequire(file)("../package.json") as { version: string };
  if (Number.parseInt(version, 10) < 13) return;
  throw new CustodyError(
    "store-unavailable",
    `better-sqlite3 ${version} needs Node 22, and this is Node ${process.versions.node}. Use a later Node, or in your project, run: ${fixFor(file)}`,
  );
}
