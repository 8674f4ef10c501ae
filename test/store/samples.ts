import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { fakeClock, newStore, tamper } from "../support/stores.js";

const fixtures = fileURLToPath(new URL("../fixtures", import.meta.url));

export const SAMPLES = readdirSync(fixtures).filter((name) => name.startsWith("format-"));

export const readSample = (sample, file) => readFileSync(join(fixtures, sample, file));

/** Options that name a new copy of a store that an earlier release wrote. */
export async function restore(kind, sample = "format-1") {
  const read = (file) => readSample(sample, file);
  const options: any = { ...newStore(kind), signingKey: String(read("signing.key")) };
  // What expires in a sample is read as it stood when that was saved.
  if (existsSync(join(fixtures, sample, "saved-at"))) options.clock = fakeClock(String(read("saved-at")));
  if (kind === "sqlite") {
    mkdirSync(options.store);
    writeFileSync(join(options.store, "custody.db"), gunzipSync(read("custody.db.gz")));
  } else {
    const schema = new URL(options.store).searchParams.get("schema")!;
    await tamper(options, String(gunzipSync(read("postgres.sql.gz"))).replaceAll("custody_sample", schema));
  }
  return options;
}
