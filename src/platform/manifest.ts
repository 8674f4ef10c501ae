import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";

/** The package resolves its own name, wherever in it this code has ended up. */
const manifestFile = (): string => createRequire(import.meta.url).resolve("agent-custody/package.json");

export const packageFolder = (): string => dirname(manifestFile());

export const readManifest = (): { name: string; version: string; description: string } =>
  JSON.parse(readFileSync(manifestFile(), "utf8"));
