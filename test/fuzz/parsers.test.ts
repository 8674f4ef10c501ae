import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { scope } from "../../src/core/fields.js";
import { formatId, idNumber } from "../../src/core/ids.js";
import { parsePolicy } from "../../src/core/policy.js";
import { within } from "../../src/core/scope.js";
import { isoTime, parseTime } from "../../src/core/time.js";
import { keptUrl, parseUrl } from "../../src/core/urls.js";
import { cursorOf } from "../../src/engine/pages.js";
import { readPolicy } from "../../src/engine/policy/policy-file.js";
import { promptEvents, resultEvent } from "../../src/integrations/claude-code/events.js";
import { readHookInput } from "../../src/integrations/claude-code/input.js";
import { Sessions } from "../../src/integrations/claude-code/sessions.js";
import { Workspace } from "../../src/integrations/claude-code/workspace.js";
import { readConfig } from "../../src/mcp/gateway/config.js";
import { readInput } from "../../src/sdk/operations/decode.js";
import { POLICY, tempFolder } from "../support/stores.js";
import { edited, mutated, outcomeOf, runs } from "./mutations.js";

const holds = (inputs, check, count = 1000) =>
  fc.assert(
    fc.asyncProperty(inputs, async (input: any) => void (await check(input))),
    runs(count),
  );
const asJson = (value) => JSON.stringify(value, (_, each) => (typeof each === "bigint" ? 1 : each)) ?? "";
const nearJson = (value) => fc.oneof(mutated(value).map(asJson), edited(JSON.stringify(value, null, 1)));
const NOW = Date.parse("2026-08-01T00:00:00Z");

test("a time is read back as it was written", () =>
  holds(fc.integer({ min: 0, max: Date.UTC(9999, 11, 31) }), (time) => {
    expect(isoTime(time)).toBe(new Date(time).toISOString());
    expect(parseTime(isoTime(time), "at", NOW)).toBe(time);
  }));

test("a calendar time is refused, or is the one that Date reads", () => {
  const digits = (max, width = 2) => fc.nat(max).map((value) => String(value).padStart(width, "0"));
  const parts = fc.tuple(digits(2100, 4), digits(13), digits(32), digits(25), digits(61), digits(99), digits(99));
  return holds(parts, async ([year, month, day, hour, minute, zoneHour, zoneMinute]) => {
    const text = `${year}-${month}-${day}T${hour}:${minute}:00+${zoneHour}:${zoneMinute}`;
    const { value } = await outcomeOf(() => parseTime(text, "at", NOW));
    if (value !== undefined) expect(value).toBe(Date.parse(text));
  });
});

test("a damaged time or span is refused, or is a whole time in range", () =>
  holds(edited("2026-08-14T09:30:00.5+02:00", "2026/8/1", "1.5d", "999999999999w", "now"), async (text) => {
    const { value = 0 } = await outcomeOf(() => parseTime(text, "at", NOW, "ahead"));
    expect(isoTime(value)).toMatch(/^\d{4}-/);
  }));

test("a scope is whole segments, and lies within just its own ancestors", () =>
  holds(edited("acme/sales/eu", "a/./b", "acme/sales"), (text) => {
    const segments = text.split("/");
    const isSegment = (each) =>
      !["", ".", ".."].includes(each) && each === each.trim() && !/[*\p{Cc}\p{Cs}]/u.test(each);
    expect(scope.safeParse(text).success).toBe(segments.every(isSegment));
    expect(within("acme/sales", text)).toBe(segments[0] === "acme" && segments[1] === "sales");
  }));

test("a kept URL names the place that the whole one does, with no query or password", () =>
  holds(edited("https://me:pw@Wiki.example.com.:8443/a/%7Eb/../c?q=1#f", "s3://bucket/key", "file:///a/b"), (text) => {
    const kept = keptUrl(text);
    expect(parseUrl(kept)?.origin).toBe(parseUrl(text)?.origin);
    expect(kept ?? "").not.toMatch(/[?#\p{Cc}\p{Cs}]/u);
    if (kept) expect(new URL(kept).password).toBe("");
  }));

test("a host with a Latin-1 letter is read the same however often it is", () => {
  const kept = new Set(Array.from({ length: 50_000 }, () => keptUrl("https://münchen.example/")));
  expect([...kept]).toEqual(["https://xn--mnchen-3ya.example/"]);
});

test("an id has one spelling, and a cursor is a safe whole number", () =>
  holds(edited("mem_12", "mem_999999999999999", "12", "999999999999999"), async (text) => {
    const number = idNumber(text, "mem");
    if (number !== undefined) expect(formatId("mem", number)).toBe(text);
    expect(await outcomeOf(() => cursorOf(text))).toEqual(
      /^\d{1,15}$/.test(text) ? { value: Number(text) } : { code: "invalid-input" },
    );
  }));

const FULL_POLICY = {
  ...POLICY,
  evidenceDays: 3,
  sources: [...POLICY.sources, { tool: "t", class: "c", withdrawn: "2026-01-01" }],
};

async function expectSettled(read) {
  const { value, code } = await outcomeOf(read);
  if (value) expect(parsePolicy(JSON.parse(JSON.stringify(value.document))).digest).toBe(value.digest);
  else expect(code).toBe("invalid-policy");
}

test("a damaged policy is refused, or reads back from its stored form unchanged", () =>
  holds(mutated(FULL_POLICY), (policy) => expectSettled(() => parsePolicy(policy))));

test("so is a damaged policy file", () => {
  const file = join(tempFolder(), "custody.yaml");
  const anchored = "authorities:\n  a: &a {from: [user]}\n  b:\n    <<: *a\ntrusted: &t [*t]\n";
  const check = (text) => {
    writeFileSync(file, text);
    return expectSettled(() => readPolicy(file));
  };
  return holds(fc.oneof(edited(stringify(FULL_POLICY), anchored), nearJson(FULL_POLICY)), check, 400);
});

const withSmallNumbers = (value) => JSON.stringify(value, (_, each) => (typeof each === "number" ? each | 0 : each));

test("an action's input is taken just when it is one JSON value with no key twice", () =>
  holds(
    fc.tuple(fc.jsonValue().map(withSmallNumbers), fc.oneof(fc.string(), edited("__proto__", '":{'))),
    ([json, key]) => {
      const member = `${JSON.stringify(key)}:${json}`;
      expect(JSON.stringify(readInput(`{${member}}`))).toBe(JSON.stringify({ json: JSON.parse(`{${member}}`) }));
      expect(readInput(`[{${member},${member}}]`).fault).toMatch(/appears twice/);
      expect(readInput(`{${member}} 1`).fault).toMatch(/one JSON value/);
    },
  ));

test("a damaged gateway config is refused, or gives each server one way to reach it", () => {
  const file = join(tempFolder(), "mcp.json");
  const local = { command: "node", args: ["a", 1], env: { A: `\${UNSET_HERE:-x}` }, disabledTools: ["t"] };
  const config = { mcpServers: { local, far: { type: "http", url: "https://example.com/", headers: { a: "b" } } } };
  const check = async (text) => {
    writeFileSync(file, text);
    const { value = [] } = await outcomeOf(() => readConfig(file));
    for (const server of value) expect("command" in server).not.toBe("url" in server);
  };
  return holds(nearJson(config), check, 400);
});

test("a damaged hook event is refused, or becomes events", () => {
  const cwd = tempFolder();
  const common = { hook_event_name: "PostToolUse", session_id: "s", cwd, tool_use_id: "1" };
  const events = [
    { tool_name: "Read", tool_input: { file_path: "a" }, tool_response: { file: { content: "text" } } },
    { tool_name: "Glob", tool_input: { path: ".", pattern: "*" }, tool_response: { filenames: ["a"] } },
    { tool_name: "Agent", tool_response: { status: "completed", content: [{ type: "text", text: "done" }] } },
  ];
  const check = async (text) => {
    const { value = [] } = await outcomeOf(async () => {
      const input = await readHookInput([Buffer.from(text)] as any);
      const around = { workspace: new Workspace(cwd, input.cwd), sessions: new Sessions({ scope: cwd }) };
      return [resultEvent(input, around), ...promptEvents(`See @"${input.session}"`, around)];
    });
    if (value.length > 0) expect(value.slice(0, 2).map(({ kind }) => kind)).toEqual(["tool", "user"]);
  };
  return holds(fc.oneof(...events.map((event) => nearJson({ ...common, ...event }))), check, 3000);
});
