import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hasPython, outputOf, ROOT } from "../support/python.js";
import { tempFolder } from "../support/stores.js";

const COMMITTED = join(ROOT, "python/src/custody_sdk/_generated");
const modulesIn = (folder) => readdirSync(folder).filter((file) => file.endsWith(".py"));

test.skipIf(!hasPython())("the generated Python is what the OpenAPI document gives", async () => {
  const fresh = tempFolder();
  await outputOf(process.execPath, ["scripts/python/generate.mjs", fresh]);
  expect(modulesIn(COMMITTED)).toEqual(modulesIn(fresh));
  const stale = modulesIn(fresh).filter(
    (file) => !readFileSync(join(fresh, file)).equals(readFileSync(join(COMMITTED, file))),
  );
  expect(stale, 'The API has changed. Run "npm run generate:python".').toEqual([]);
});
