import { expect, test } from "vitest";
import { shell } from "./support.js";

test("a group named alone runs its reading command, with any options", async () => {
  const sh = shell();
  await sh.ingestSamples();
  expect(await sh.text("policy")).toBe(await sh.text("policy", "show"));
  const waiting = await sh.rows("review", "--scope", "acme");
  expect(waiting).not.toEqual([]);
  expect(waiting).toEqual(await sh.rows("review", "list"));
});

test("a group still has its help, and names a misspelled command", async () => {
  const sh = shell();
  expect(await sh.text("policy", "--help")).toContain("apply");
  expect(await sh.run("policy", "aply")).toMatchObject({ code: 2, stderr: expect.stringContaining("mean apply") });
});

test("an option before the command is told where to go", async () => {
  const { code, stderr } = await shell().run("--store=elsewhere", "list");
  expect([code, stderr]).toEqual([2, expect.stringContaining("Put --store after the command")]);
});
