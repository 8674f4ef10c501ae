import { expect, test } from "vitest";
import { layOut } from "../../src/console/charts/graph-layout.js";
import { note } from "../drafts/support.js";
import { openNew, POLICY } from "../support/stores.js";

const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

test.each([60, 0])("no two nodes or scopes overlap when scopes feed each other (foldAbove %i)", async (foldAbove) => {
  const custody = await openNew("sqlite", POLICY);
  for (let i = 0; i < 9; i++) await note(custody, "vendor_portal", `Terms ${i}.`, `acme/t${i}`);
  for (let i = 0; i < 18; i++) {
    const chat = custody.conversation({ id: `c${i}`, scope: `acme/t${(i * 4) % 9}`, reads: ["acme/*"] });
    await chat.recall(`${i % 9}`, { limit: 1 });
    await chat.remember({ content: `Passed on ${i % 9}, number ${i + 100}.` });
  }
  const { nodes, groups } = layOut(await custody.incidents.graph({ tool: "vendor_portal", foldAbove }));
  expect(groups.reduce((sum, { records }) => sum + records, 0)).toBe(27);
  for (const boxes of [nodes, groups])
    expect(boxes.filter((a) => boxes.some((b) => a !== b && overlap(a, b)))).toEqual([]);
});

test("a graph follows only the newest events, and counts the rest", async () => {
  const custody = await openNew("sqlite", POLICY);
  const events = Array.from({ length: 2050 }, (_, i) => ({
    kind: "tool" as const,
    tool: "vendor_portal",
    result: `${i}`,
  }));
  await custody.conversation({ id: "c", scope: "acme" }).witness(events);
  const { nodes } = await custody.incidents.graph({ tool: "vendor_portal" });
  expect(nodes.map(({ label, count }) => [label, count])).toEqual([
    ["vendor_portal", 2000],
    ["older, not traced", 50],
  ]);
});
