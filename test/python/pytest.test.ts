import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hasPython, python, ROOT } from "../support/python.js";

const TESTS = join(ROOT, "python/tests");
const folders = readdirSync(TESTS, { withFileTypes: true })
  .filter((entry) => entry.isDirectory() && readdirSync(join(TESTS, entry.name)).some((file) => /^test_/.test(file)))
  .map(({ name }) => name);

describe.skipIf(!hasPython())("pytest", () => {
  test.each(folders)("passes python/tests/%s, and skips nothing", { timeout: 600_000 }, async (folder) => {
    const output = await python(["-m", "pytest", "--quiet", "--tb=short", "-rfEs", join(TESTS, folder)]);
    expect(output).toMatch(/^\d+ passed(, \d+ warnings?)? in /m);
  });
});
