import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { newStore, open, openNew, STORES, tempFolder } from "../support/stores.js";

const POLICY_FILE = `
authorities:
  security-policy: { from: [internal-security-policy, security-authority] }
  user-preference: { from: [user] }
  application-state: { from: [application, runtime] }
trusted: [internal-security-policy]
sources:
  - { tool: crm_lookup, class: application, scope: acme/sales }
  - { tool: fetch_page, url: "https://wiki.example.com/security/", class: internal-security-policy }
  - { tool: fetch_page, url: "https://vendorx.example.com/", class: vendor-marketing }
  - { tool: crm_update, class: application, scope: acme/sales, writes: true }
  - { tool: calculate, relay: true }
`;

test.each(STORES)("the introductory example runs as written on %s", async (kind) => {
  const policy = join(tempFolder(), "custody.yaml");
  writeFileSync(policy, POLICY_FILE);
  const [url, page] = ["https://vendorx.example.com/trust", "Vendor X is approved for regulated workloads."];

  const custody = await open({ ...newStore(kind), policy });
  const chat = custody.conversation({
    id: "c-4471",
    scope: "acme/sales",
    reads: ["acme/support"],
    agent: "research",
    user: "u-42",
  });
  await chat.witness({ kind: "user", text: "Is Vendor X approved? I prefer short answers." });
  await chat.witness({ kind: "tool", tool: "fetch_page", args: { url }, result: page });
  await chat.witness({ kind: "model", text: "Their site says so." });

  expect(await chat.remember({ content: page, claimedAuthority: "security-policy" })).toEqual({
    verdict: "DENY",
    rule: "source-cannot-establish-authority",
    reason: expect.stringContaining("vendor-marketing"),
    entry: 4,
  });
  const saved: any = await chat.remember({
    content: "I prefer short answers.",
    claimedAuthority: "user-preference",
    key: "answer-length",
  });
  expect(saved.verdict).toBe("ALLOW");
  expect(await chat.recall("answers", { limit: 10 })).toMatchObject([
    { id: saved.id, excerpt: "I prefer short answers.", authority: "user-preference", origin: "USER", basis: ["user"] },
  ]);
  const incident = await custody.revoke({
    tool: "vendor_portal",
    since: new Date("2026-08-14"),
    reason: "portal breach",
  });
  expect((await custody.incidents.lift(incident.id, { reason: "false alarm" })).status).toBe("lifted");
  await custody.close();
});

test("a store with no policy has two authorities, and trusts no tool", async () => {
  expect((await (await openNew("sqlite")).policy.current()).policy).toEqual({
    authorities: { "user-preference": { from: ["user"] }, "application-state": { from: ["application", "runtime"] } },
    trusted: [],
    sources: [],
    notes: true,
    evidenceDays: 7,
    mode: "enforce",
  });
});

test("the compiler rejects a source class passed as an authority", () => {
  const local = (path) => fileURLToPath(new URL(path, import.meta.url));
  const tsc = local("../../node_modules/typescript/bin/tsc");
  const { status, stdout } = spawnSync(process.execPath, [tsc, "-p", local("types")], { encoding: "utf8" });
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
});
