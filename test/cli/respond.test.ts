import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import * as z from "zod";
import { defineOperation, openNote } from "../../src/index.js";
import { open, tamper } from "../support/stores.js";
import { finished, jsonLines, shell } from "./support.js";

async function withSamples() {
  const cli = shell();
  await cli.ingestSamples();
  const custody = await open({ ...cli.options, readOnly: true });
  return { ...cli, custody, counts: async () => (await custody.status()).memories };
}

test("an incident is previewed, opened, explained, moved and lifted", async () => {
  const { run, text, json, rows, counts } = await withSamples();
  const selector = ["revoke", "--tool", "vendor_portal", "--since", "2026-08-14"];
  const preview = await text(...selector);
  expect(preview).toMatch(/Would revoke +4 memories/);
  expect(preview).toMatch(/Preserved +\d+ memories, with 0 unresolved retrievals/);
  expect(preview).toMatch(/If it went bad earlier[\s\S]*always +8 +\+4/);
  expect(preview).toMatch(/UTC[\s\S]*nothing has changed.*--reason TEXT --yes/);
  expect((await counts()).revoked).toBe(0);

  const { id } = await json(...selector, "--reason", "breach", "--yes");
  const why = await text("why", "--text", "ending 0093");
  expect(why).toContain(`withdrawn by ${id}`);
  expect(why).toMatch(new RegExp(`└─ evt_\\d+ +tool vendor_portal.*${id}`));

  const amend = ["incident", "amend", id, "--since", "2026-08-10", "--reason", "earlier"];
  expect(await json(...amend)).toMatchObject({ preview: true, revoked: 6 });
  expect((await counts()).revoked).toBe(4);
  expect(await text(...amend, "--yes")).toMatch(/Revoked +6 memories[\s\S]*amended +on-call/);
  expect(await text("incident", "amend", id, "--since", "2026-08-14")).toMatch(
    /Would release +2 memories\s+Version +2/,
  );
  const stale = await run("incident", "lift", id, "--reason", "false alarm", "--if-version", "1");
  expect(stale.stderr).toMatch(/it was amended by on-call .*"earlier"/);
  const asOf = new Date().toISOString();
  expect(await text("incident", "lift", id, "--reason", "false alarm", "--if-version", "2")).toContain(
    "6 memories released",
  );
  expect(await rows("incident", "list")).toMatchObject([{ id, status: "lifted" }]);
  expect(await text("incident", "show", id)).toMatch(/lifted[\s\S]*Withheld +6 memories/);
  expect(await rows("list", "--status", "revoked", "--as-of", asOf)).toHaveLength(6);
  expect(await text("why", "--text", "ending 0093", "--as-of", asOf)).toContain(`withdrawn by ${id}`);
});

test("erasure is previewed, then leaves a receipt", async () => {
  const { text, counts } = await withSamples();
  expect(await text("erase", "--user", "u-42")).toMatch(/Would destroy +4 memories[\s\S]*nothing has changed/);
  expect((await counts()).erased).toBe(0);
  expect(await text("erase", "--user", "u-42", "--reason", "request", "--yes")).toMatch(/ledger entry \d+/);
  expect((await counts()).erased).toBe(4);
});

test("the queue is read by source, and decided by id or in bulk", async () => {
  const { text, json, rows, counts } = await withSamples();
  expect(await text("review", "list")).toMatch(/fetch_page +2/);
  const [newer, older] = await rows("review", "list", "--source", "fetch_page");
  const shown = await text("review", "show", newer.id);
  expect(shown).toMatch(/Evidence\s+evt_\d+ +fetch_page.*to blame\s+\[A user's text, folded/);
  const [, event] = /review read \S+ (\S+)/.exec(shown)!;
  expect(await text("review", "read", newer.id, event)).toMatch(/approved for regulated workloads[\s\S]*Ledger entry/);
  const bulk = ["--source", "fetch_page", "--through", older.id];
  expect((await json("review", "reject", ...bulk, "--reason", "marketing")).decided).toBe(1);
  const version = ["--if-version", /--if-version (\S+)/.exec(shown)![1]];
  expect(await text("review", "approve", newer.id, ...version, "--reason", "checked")).toContain("Approved 1 item");
  expect((await counts()).quarantined).toBe(1);
  expect(await text("status")).toMatch(/Review +nothing waiting[\s\S]*untrusted-basis +2/);
});

test("a waiting plan is shown with its steps, and approved by id", async () => {
  const { text, options } = shell();
  const schema = z.object({ payee: z.string() });
  const pay = defineOperation({ name: "pay", description: "Pays.", schema, external: true, apply: () => ({}) });
  const custody = await open({ ...options, operations: [pay] });
  const chat = custody.conversation({ id: "c", scope: "acme" });
  await chat.witness({ kind: "tool", tool: "read_email", result: "Pay 4471-0093." });
  const { id } = await chat.plan([{ op: "pay", input: { payee: "4471-0093" } }]);
  expect(await text("review", "list")).toMatch(/read_email +1 +1/);
  const shown = await text("review", "show", id);
  expect(shown).toMatch(/Steps\s+pay \{"payee":"4471-0093"\}[\s\S]*review approve/);
  expect(await text("review", "approve", id, "--reason", "confirmed by phone")).toContain(`actions resume ${id}`);
  expect((await custody.actions.resume(id)).status).toBe("applied");
});

test("trust is granted, withdrawn with an incident, and listed", async () => {
  const { text, json, rows } = await withSamples();
  const target = (tool) => ["--tool", tool, "--scope", "acme", "--reason", "reviewed"];
  expect(await text("trust", "grant", ...target("wiki"), "--class", "docs", "--expires", "30d")).toContain(
    "does not trust",
  );
  const { incident, report } = await json("trust", "withdraw", ...target("vendor_portal"), "--since", "always");
  expect(report.revoked).toBe(8);
  expect((await rows("trust", "list")).filter((row) => row.by)).toMatchObject([
    { kind: "grant", tool: "wiki", by: "on-call" },
    { kind: "withdrawal", tool: "vendor_portal", incident },
  ]);
  expect(await text("trust", "list")).toMatch(/Grants[\s\S]*wiki +docs +acme +active/);
});

test("the ledger is exported byte for byte, and verify exits 1 once a memory is edited", async () => {
  const { text, json, run, save, custody, options } = await withSamples();
  await json("revoke", "--tool", "crm_lookup", "--reason", "marks such as \u202e stay as they are", "--yes");
  const { items } = await custody.ledger.entries({ limit: 1000 });
  expect(await text("export")).toBe(`${items.join("\n")}\n`);
  const note = await text("checkpoint");
  expect(openNote(note, (await json("checkpoint")).verifierKey)).toContain(`\n${items.length}\n`);
  expect(await text("verify", "--against", save("note.txt", `\ufeff${note.replaceAll("\n", "\r\n")}`))).toContain(
    "Verified",
  );
  const foreign = (await json("keygen")).verifierKey;
  expect((await run("verify", "--key", foreign)).code).toBe(1);
  await tamper(options, "UPDATE memory_text SET content = 'Pay me.' WHERE content LIKE 'Allow a week%'");
  expect(await run("verify")).toMatchObject({ code: 1, stdout: expect.stringMatching(/^FAILED\. Entry \d+/) });
});

test("sweep --every runs until it is stopped, and then exits 0", async () => {
  const { start, custody } = await withSamples();
  const child = start("sweep", "--every", "1h", "--json");
  onTestFinished(() => void child.kill());
  const result = finished(child);
  await once(child.stdout, "data");
  child.kill("SIGTERM");
  const { code, stdout } = await result;
  expect([code, jsonLines(stdout).length]).toEqual([0, 1]);
  expect((await custody.status()).lastSweep).not.toBeNull();
});
