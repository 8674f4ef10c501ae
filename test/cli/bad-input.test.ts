import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { open } from "../support/stores.js";
import { finished, KEEP_ALL, path, SAMPLES, said, shell } from "./support.js";

test.each([
  ["recall tea", /--scope/],
  ["list --status gone", /Allowed choices/],
  ["list", /no store at/],
  ["revoke --tool t --reason r --yes", /no store at/],
  ["review approve mem_1 --reason r", /no store at/],
  ["revoke --tool t --yes", /--reason/],
  ["revoke --tool a --tool b", /once/],
  ["sweep --every 5", /such as 5m/],
  ["verify --against missing.txt", /missing\.txt/],
  ["ingest SAMPLES missing.jsonl --scope a", /missing\.jsonl/],
  ["ingest SAMPLES --scope a//b", /scope/],
  ["ingest SAMPLES --scope a --keep users", /user, tool and model/],
  ["ingest SAMPLES --scope a --at 01/02/2026", /year first/],
  ["ingest SAMPLES --scope a --policy typo.yaml", /typo\.yaml:2.*Did you mean "trusted"/],
  ["ingest typo.yaml --scope a", /typo\.yaml/],
  ["import SAMPLES --scope a --class application", /not a mem0 record/],
])("`custody %s` exits 2 with its cause, and creates no store", async (command, cause) => {
  const { run, save, options } = shell();
  save("typo.yaml", "notes: true\ntrustd: [wiki]\n");
  const { code, stderr } = await run(...command.split(" ").map((word) => (word === "SAMPLES" ? SAMPLES : word)));
  expect(stderr).toMatch(cause);
  expect(stderr).not.toMatch(/\n\s+at /);
  expect([code, existsSync(options.store)]).toEqual([2, false]);
});

test("the help lists the commands, and an unknown one is a usage error", async () => {
  const { run, text } = shell();
  expect((await text("--version")).trim()).toBe(JSON.parse(readFileSync(path("package.json"), "utf8")).version);
  const commands = [...(await text("--help")).matchAll(/^ {2}([a-z]+) /gm)].map((match) => match[1]);
  expect(commands).toEqual(expect.arrayContaining(["demo", "ingest", "revoke", "actions", "verify", "serve", "mcp"]));
  expect(await run("recal")).toMatchObject({ code: 2, stderr: expect.stringContaining("Did you mean recall") });
});

test("stored text cannot drive a terminal or forge a row, and JSON gives it back whole", async () => {
  const { run, rows, save } = shell();
  const hostile = "tea \x1b]0;owned\x07\x1b[2J \x9b31m \u202egnp\r\nmem_999 forged";
  const call = { id: "1", type: "function", function: { name: "web\u202e", arguments: "{}" } };
  const chat = [
    ...said(hostile),
    { role: "assistant", tool_calls: [call] },
    { role: "tool", tool_call_id: "1", content: hostile },
  ];
  const outputs = [await run("ingest", save("chat.jsonl", [chat]), "--scope", "a", ...KEEP_ALL)];
  const [held, kept] = await rows("list", "--status", "any");
  expect(kept.content).toBe(hostile);
  for (const command of [
    "list",
    "recall tea --scope a",
    "why --text tea",
    `review show ${held.id}`,
    `revoke --id ${kept.id}`,
  ])
    outputs.push(await run(...command.split(" ")));
  outputs.push(await run("list", "--status", "\x1b[2J"));
  for (const { stdout, stderr } of outputs) {
    expect(stdout + stderr).toMatch(/\\u001b|\\u202e/);
    expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n]|\u202e|^\s*mem_999/mu);
  }
});

test("a reader that leaves early ends the command quietly", async () => {
  const { start, options } = shell();
  const steps = Array.from({ length: 1200 }, (_, n) => ({ kind: "user" as const, text: `Fact ${n}.` }));
  await (await open(options)).importConversation({ conversation: { scope: "a" }, steps, keep: ["user"] });
  for (const command of [["list", "--json"], ["export"]]) {
    const child = start(...command);
    child.stdout.once("data", () => child.stdout.destroy());
    expect(await finished(child)).toMatchObject({ code: 0, stderr: "" });
  }
});
