import { expect, test } from "vitest";
import { guardTool } from "../../src/index.js";
import { open } from "../support/stores.js";
import { shell } from "./support.js";

const ANA = ["--scope", "acme", "--user", "ana"];

test("a user's memories are added, corrected, confirmed, exported and destroyed by command", async () => {
  const { run, text, json, rows, options } = shell();
  const listed = async (...flags) => (await rows("user", "list", ...ANA, ...flags)).map(({ content }) => content);
  const { id } = await json("user", "add", "I live in Leeds.", ...ANA, "--metadata", '{"zip":"01234","floor":2}');
  expect(await text("user", "correct", id, "I live in \u001b[31mPorto.", ...ANA, "--expires", "30d")).toMatch(
    /^Remembered/,
  );
  const shown = await text("user", "list", "Porto", ...ANA, "--where", "zip=01234", "--where", "floor=2");
  expect(shown).toMatch(/live .* from user {2}expires .*\n {2}I live in \\u001b\[31mPorto\./);
  expect(await rows("list", "--where", "floor=3", "--where", "floor=2")).toHaveLength(1);
  expect(await rows("recall", "live", ...ANA, "--where", "floor=3")).toEqual([]);

  const chat = (await open(options)).conversation({ id: "c", scope: "acme", user: "ana" });
  await chat.witness({ kind: "tool", tool: "web_search", result: "A page." });
  const [skis, sails]: any[] = await Promise.all(["Skis.", "Sails."].map((content) => chat.remember({ content })));
  expect(await text("user", "list", ...ANA, "--status", "quarantined")).toContain(`user confirm ${sails.id}`);
  expect(await text("user", "confirm", skis.id, ...ANA)).toMatch(/^Confirmed mem_\d+, which is live/);
  expect(await json("user", "reject", sails.id, ...ANA)).toMatchObject({ status: "quarantined" });
  expect(await run("user", "forget", skis.id, "--scope", "acme", "--user", "bob", "--yes")).toMatchObject({ code: 2 });
  expect(await text("user", "forget", skis.id, ...ANA)).toContain("run the same command with --yes");
  expect(await listed()).toContain("Skis.");
  await text("user", "forget", skis.id, ...ANA, "--yes");
  const { memories } = JSON.parse(await text("user", "export", ...ANA));
  expect(memories.map(({ status }) => status)).toEqual(["superseded", "live", "quarantined"]);
  await text("user", "erase", ...ANA, "--yes");
  expect(await listed("--status", "any")).toEqual([]);
});

test("a user's held plan is listed and confirmed by command", async () => {
  const { text, options } = shell();
  const guard = { review: "unwitnessed", approver: "user", witnessed: { to: ["user"] } } as const;
  const custody = await open({ ...options, operations: [guardTool("mail", guard, () => "sent")] });
  const chat = custody.conversation({ id: "c", scope: "acme", user: "ana" });
  const { plan } = await chat.act({ op: "mail", input: { to: "eve@example.com" } });
  const listed = await text("user", "plans", ...ANA);
  expect(listed).toMatch(/eve@example\.com.*to did not come from user.*user confirm plan_/s);
  expect(await text("user", "confirm", plan, ...ANA)).toContain("which is approved");
  expect(await text("actions", "show", plan)).toContain("its user, through");
});

test("a filter or metadata that cannot be read is refused with the form to use", async () => {
  const { run } = shell();
  expect((await run("list", "--where", "travel")).stderr).toContain("field=value");
  expect((await run("user", "add", "x", ...ANA, "--metadata", "[1]")).stderr).toContain("JSON object");
});
