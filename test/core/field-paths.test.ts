import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { EACH, faultInPath, pathOf, stepsOf } from "../../src/core/field-paths.js";
import { ResultFields } from "../../src/core/result-fields.js";
import { readPolicy } from "../../src/engine/policy/policy-file.js";
import { tempFolder } from "../support/stores.js";

function load(rule) {
  const file = join(tempFolder(), "custody.yaml");
  writeFileSync(file, `sources:\n  - tool: crm\n${rule}\n`);
  return readPolicy(file);
}

test.each([
  ["", "empty step"],
  ["a..b", "empty step"],
  ["tickets[*].status", "bracket"],
  ["tickets.0.status", "position"],
  ["tickets.**", "not a whole step"],
  ["$.plan", "has a \\$"],
  ["plan\\", "backslash"],
  ["tickets. status", "space"],
  [`${"a.".repeat(16)}a`, "over 16 steps"],
])("the path %j fails at load, with its line", async (path, fault) => {
  const quoted = JSON.stringify(path);
  const fields = `    class: customer\n    fields:\n      id: application\n      ${quoted}: application`;
  await expect(load(fields)).rejects.toThrow(new RegExp(`custody.yaml:6: .*${fault}`));
  await expect(load(`    class: customer\n    item: ${quoted}`)).rejects.toThrow(new RegExp(`yaml:4: .*${fault}`));
});

test.each([
  ["    class: application\n    fields:\n      notes: customer", /:5: .*notes: is customer, which is untrusted/],
  ["    class: customer\n    fields:\n      notes: reviewed", /:5: .*is reserved/],
  ["    class: customer\n    fields:\n      id: runtime\n      i\\d: customer", /:6: .*listed twice/],
  ["    relay: true\n    item: from", /:2: .*a relay takes no "fields" or "item"/],
])("a rule that could give trust by mistake fails at load: %j", (rule, fault) =>
  expect(load(rule)).rejects.toThrow(fault),
);

test.each(["@odata.id", "*", "2024", "$", "a[0]", " a ", "back\\slash"])("the key %j has a path", (key) => {
  const path = pathOf([EACH, key]);
  expect([faultInPath(path), stepsOf(path)]).toEqual([undefined, [EACH, key]]);
  const result = new ResultFields(JSON.stringify([{ [key]: 1 }]), { fields: { [path]: "runtime" } }, "customer");
  expect(result.classes(new Set())).toBe("runtime");
});

test("a key that the rule names is no wrapper", () => {
  const classes = (result, fields) => new ResultFields(JSON.stringify(result), { fields }, "other").classes(new Set());
  expect(classes({ result: { id: 1 } }, { "result.id": "ours" })).toBe("ours");
  expect(classes({ result: '{"id": 1}' }, { id: "ours", result: "theirs" })).toBe("theirs");
  expect(classes([{ type: "text", text: '[{"id": 1}]' }], { "*.id": "ours", "*.text": "theirs" })).toBe("other,theirs");
});

test("a result that nests very deep is read, as another shape", () => {
  const deep = `{"id": ${"[".repeat(3000)}1${"]".repeat(3000)}}`;
  expect(new ResultFields(deep, { fields: { id: "ours" } }, "other").classes(new Set())).toBe("other");
});
