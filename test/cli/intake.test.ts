import { existsSync, readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { hasSharedData, sharedData } from "../support/needs.js";
import { open, STORES } from "../support/stores.js";
import { finished, KEEP_ALL, SAMPLE_POLICY, SAMPLES, said, shell } from "./support.js";

const stored = async (options) => (await (await open({ ...options, readOnly: true })).list({ status: "any" })).items;

describe("ingest", () => {
  test("standard input is read, and a transcript that extends another counts as the same conversation", async () => {
    const { start, options } = shell();
    const input = [said("One."), said("One.", "Two."), said("Three.")].map((each) => JSON.stringify(each)).join("\n");
    const { stdout } = await finished(start("ingest", "--scope", "a", "--json"), input);
    expect(JSON.parse(stdout)).toMatchObject({ conversations: 2, events: 3, allowed: 3 });
    expect((await stored(options)).map((each) => each.content)).toEqual(["Three.", "Two.", "One."]);
  });

  test("what cannot be read or imported is named, the rest goes in, and it exits 2", async () => {
    const { run, save, options } = shell();
    const future = [...said("Half."), { role: "user", content: "Later.", timestamp: "2999-01-01" }];
    const lines = [JSON.stringify(said("First.")), "{broken", JSON.stringify(future), JSON.stringify(said("Last."))];
    const { code, stdout, stderr } = await run("ingest", save("chats.jsonl", lines.join("\n")), "--scope", "a");
    expect(code).toBe(2);
    expect(stdout).toContain("Read 2 conversations");
    expect(stderr).toMatch(/chats\.jsonl:2.*\n.*chats\.jsonl:3.*future/);
    expect((await stored(options)).map((each) => each.content)).toEqual(["Last.", "First."]);
  });

  test("--user and --at fill gaps only, and unknown content and uncovered tools are reported", async () => {
    const { json, save, options } = shell();
    const file = save("chats.jsonl", [
      { user: "u-1", messages: [{ role: "user", content: "Dated.", timestamp: "2026-01-02T00:00:00Z" }] },
      { messages: [...said("Undated."), { role: "user", content: [{ type: "hologram" }] }] },
    ]);
    const summary = await json("ingest", file, SAMPLES, "--scope", "a", "--user", "u-2", "--at", "2026-03-04");
    expect(summary.unknownBlocks).toEqual(["hologram"]);
    expect(summary.unknownTools).toEqual(["calculate", "crm_lookup", "fetch_page", "vendor_portal"]);
    expect((await stored(options)).slice(-2)).toMatchObject([
      { content: "Undated.", user: "u-2", at: "2026-03-04T00:00:00.000Z" },
      { content: "Dated.", user: "u-1", at: "2026-01-02T00:00:00.000Z" },
    ]);
  });

  test("a dry run gives the real counts, and leaves no store, policy or entry behind", async () => {
    const { json, save, ingestSamples, options, temp } = shell();
    const rehearsed = await ingestSamples("--dry-run");
    expect(existsSync(options.store)).toBe(false);
    expect(await ingestSamples()).toEqual({ ...rehearsed, dryRun: false });

    const custody = await open({ ...options, readOnly: true });
    const before = await custody.status();
    const dryRun = (...more) => json("ingest", SAMPLES, "--dry-run", ...KEEP_ALL, ...more);
    const twice = save("twice.jsonl", readFileSync(SAMPLES, "utf8"));
    expect(await dryRun(twice, "--scope", "other")).toEqual(rehearsed);
    expect(await dryRun("--scope", "acme")).toMatchObject({ events: 0, allowed: 0 });
    const stricter = await dryRun("--scope", "acme", "--policy", save("strict.yaml", "{}"));
    expect(stricter.quarantined).toBeGreaterThan(rehearsed.quarantined);
    expect(stricter.warnings).toHaveLength(1);
    expect(await custody.status()).toMatchObject({ policy: before.policy, ledger: before.ledger });
    expect(readdirSync(temp)).toEqual([]);
  });

  test("a new store takes ./custody.yaml, and an existing one never does unasked", async () => {
    const { run, save } = shell();
    const ingest = async (scope) => {
      const { stdout, stderr } = await run("ingest", SAMPLES, "--scope", scope, "--json");
      return { stderr, ...JSON.parse(stdout) };
    };
    save("custody.yaml", readFileSync(SAMPLE_POLICY, "utf8"));
    expect(await ingest("a")).toMatchObject({
      unknownTools: [],
      stderr: expect.stringContaining("the policy custody.yaml"),
    });
    save("custody.yaml", "{}");
    expect(await ingest("b")).toMatchObject({
      unknownTools: [],
      stderr: expect.stringContaining("custody policy apply"),
    });
  });
});

describe("import", () => {
  const records = [
    { memory: "Likes tea", user_id: "u-1" },
    { memory: "Likes coffee", user_id: "u-2" },
    { memory: "Likes water", user_id: "u-2" },
  ];
  const into = ["--scope", "old", "--class", "application"];

  test("records stay private, come in once in any order, and are revoked as one source", async () => {
    const { json, rows, run, save, options } = shell();
    const first = await json("import", save("mem0.jsonl", records), ...into);
    expect(first).toMatchObject({ source: "import:mem0", records: 3, allowed: 3 });
    expect(await rows("recall", "likes", "--scope", "old", "--user", "u-1")).toMatchObject([{ content: "Likes tea" }]);

    const custody = await open(options);
    const { entries } = (await custody.status()).ledger;
    expect(await json("import", save("again.jsonl", records.toReversed()), ...into)).toMatchObject({ added: 0 });
    expect((await custody.status()).ledger.entries).toBe(entries);

    const withdrawn = await custody.trust.withdraw({
      tool: first.source,
      scope: "old",
      since: "always",
      reason: "bad",
    });
    expect(withdrawn.report.revoked).toBe(3);
    expect(await run("import", "mem0.jsonl", ...into)).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/withdrawn/),
    });
    expect((await custody.list()).items).toEqual([]);
  });

  test.each(STORES)("one that fails prints only its error, on %s", async (kind) => {
    const { run, save } = shell(kind);
    const failed = await run("import", save("mem0.jsonl", [{ memory: "Likes tea", run_id: "r-1" }]), ...into);
    expect(failed).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("Not imported") });
  });

  test.skipIf(!hasSharedData())("under an untrusted class, an MCP server's records wait for review", async () => {
    // From sengac/mindstrike (MIT licence).
    const file = sharedData("memory-exports/mcp-memory/memory.jsonl");
    const summary = await shell().json("import", file, "--scope", "old", "--class", "legacy");
    expect(summary.records).toBeGreaterThan(0);
    expect(summary).toMatchObject({ source: "import:mcp-memory", allowed: 0, quarantined: summary.records });
  });
});
