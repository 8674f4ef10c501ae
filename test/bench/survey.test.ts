import { expect, test } from "vitest";
import { hasPython, outputOf, PYTHON_ENV } from "../support/python.js";

const SMALLEST = ["--stores", "SQLite", "--sizes", "1000", "--inputs", "small"];

/** The survey fails if a timed call is refused or finds nothing, so a table of figures shows that its calls work. */
async function expectTables(parts: string[]): Promise<void> {
  const args = ["bench/survey/main.mjs", ...SMALLEST, "--only", parts.join(",")];
  const printed = await outputOf(process.execPath, args, { env: { ...process.env, ...PYTHON_ENV } });
  const filled = printed.matchAll(/^### (\S+)\n\n.*\n.*\n\| [^|]+ \| [\d.,]+ \|/gm);
  expect([...filled].map(([, part]) => part)).toEqual(parts);
}

test("the survey times the library, HTTP and the turn calls", () =>
  expectTables(["library", "small-inputs", "audit", "http", "past", "turns"]));

test.runIf(hasPython())("the survey times every input through the library, HTTP and Python", () =>
  expectTables(["inputs"]),
);
