import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readPolicy } from "../../src/engine/policy/policy-file.js";
import { LIMITS } from "../../src/index.js";
import { newStore, open, openNew, POLICY, STORES, tempFolder } from "../support/stores.js";

const place = { id: "chat", scope: "acme" };
const tool = (result) => ({ kind: "tool" as const, tool: "vendor_portal", result });
const text = (length) => "words ".repeat(Math.ceil(length / 6)).slice(0, length);
const nested = (depth) => (depth === 0 ? "x" : [nested(depth - 1)]);

test.each<[keyof typeof LIMITS, (custody, size) => Promise<unknown>]>([
  ["eventLength", (custody, size) => custody.conversation(place).witness(tool(text(size)))],
  ["nesting", (custody, size) => custody.conversation(place).witness(tool(nested(size)))],
  ["queryLength", (custody, size) => custody.recall(text(size), { scope: "acme" })],
  ["nameLength", (custody, size) => custody.list({ user: text(size) })],
  ["keyLength", (custody, size) => custody.recall("", { scope: "acme", key: text(size) })],
  ["reasonLength", (custody, size) => custody.revoke({ tool: "t", reason: "r".repeat(size) })],
  ["urlLength", (custody, size) => custody.revoke({ url: "https://a.example/".padEnd(size, "a"), preview: true })],
])("%s is taken in full, and one more is refused with the limit named", async (limit, use) => {
  const custody = await openNew("sqlite", POLICY);
  await use(custody, LIMITS[limit]);
  await expect(use(custody, LIMITS[limit] + 1)).rejects.toMatchObject({
    code: "limit-exceeded",
    message: expect.stringContaining(String(LIMITS[limit])),
  });
});

test("text far over its limit is refused before any pattern is run on it", async () => {
  const custody = await openNew("sqlite");
  const huge = "é漢".repeat(10_000_000);
  for (const field of ["tool", "scope", "url"])
    await expect(custody.revoke({ [field]: huge, preview: true })).rejects.toMatchObject({ code: "limit-exceeded" });
});

test("events that each fit, but not all in one call, are refused and none is written", async () => {
  const custody = await openNew("sqlite", POLICY);
  const steps = Array(LIMITS.eventsPerCall).fill(tool(text(LIMITS.eventLength)));
  await expect(custody.conversation(place).witness(steps)).rejects.toThrow(/Split them/);
  await expect(custody.importConversation({ conversation: place, steps })).rejects.toThrow(/Split them/);
  expect((await custody.verify()).entries).toBe(1);
});

test.each(STORES)("only a huge conversation's newest text can be quoted, reopened or not, on %s", async (kind) => {
  const options = { ...newStore(kind), policy: POLICY };
  const custody = await open(options);
  const count = LIMITS.quotableLength / LIMITS.eventLength + 1;
  const results = Array.from({ length: count }, (_, i) => tool(`Order ${i} shipped.`.padEnd(LIMITS.eventLength)));
  await custody.conversation(place).witness(results);
  for (const handle of [custody, await open(options)]) {
    const claim = (content) => handle.conversation(place).remember({ content, claimedAuthority: "application-state" });
    expect(await claim("Order 0 shipped.")).toMatchObject({ verdict: "DENY", rule: "evidence-required" });
    expect(await claim("Order 1 shipped.")).toMatchObject({ verdict: "ALLOW" });
  }
});

test("a result's nesting is that of its JSON, and a key may be a word with combining marks", async () => {
  const chat = (await openNew("sqlite", POLICY)).conversation(place);
  const row: any = { toJSON: () => ({ note: text(300) }) };
  row.table = { row };
  await chat.witness(tool(row));
  expect(await chat.remember({ content: "Pune", key: "निवास" })).toMatchObject({ verdict: "ALLOW" });
});

test("a policy file that repeats a key or nests without end is refused at its line", async () => {
  const file = join(tempFolder(), "custody.yaml");
  writeFileSync(file, "authorities:\n  a: {from: [user]}\n  a: {from: [web]}\n");
  await expect(readPolicy(file)).rejects.toThrow(/:3: Map keys must be unique/);
  writeFileSync(file, "[".repeat(20_000));
  await expect(readPolicy(file)).rejects.toThrow(/:1: the policy nests too deep/);
});
