import stringWidth from "string-width";
import { expect, test } from "vitest";
import { said, shell } from "./support.js";

test("columns line up, and a cut line fits, whatever the width of its characters", async () => {
  const cli = shell();
  for (const user of ["田中太郎", "Zoe\u0308", "🙂", "ann"]) {
    const file = cli.save("chat.jsonl", [{ id: user, messages: said(`Start ${"東京👩‍👩‍👧".repeat(60)}`) }]);
    await cli.text("ingest", file, "--scope", "acme", "--user", user, "--keep", "user");
  }
  const rows = (await cli.text("list")).split("\n").filter((line) => line.includes("Start"));
  expect(rows).toHaveLength(4);
  expect(rows.join()).toContain("田中太郎");
  expect(new Set(rows.map((row) => stringWidth(row.slice(0, row.indexOf("Start"))))).size).toBe(1);
  for (const row of rows) {
    expect(stringWidth(row)).toBeLessThanOrEqual(160);
    expect(row).toMatch(/(東|京|👩‍👩‍👧)…$/u);
  }
});
