import { expect, test } from "vitest";
import { hasPython, outputOf } from "../support/python.js";

test.skipIf(!hasPython())("all Python passes ruff, and the package strict mypy", { timeout: 600_000 }, async () => {
  expect(await outputOf(process.execPath, ["scripts/python/check.mjs"])).toMatch(/^Success: no issues found/);
});
