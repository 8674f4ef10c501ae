import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { BAD_TOOL, containedFleet, hardFleet, POLICY, play, spreadTable, WINDOW } from "../../bench/spread.mjs";
import { openCustody } from "../../src/index.js";
import { openNew, STORES } from "../support/stores.js";

const ids = (records) => records.map(({ id }) => id).sort();

/** Revokes the bad tool for all time, then only in the window, then not at all. Returns what was lost each time. */
async function losses(kind, fleet) {
  const clock = { now: 0 };
  const custody = await openNew(kind, POLICY, { clock: () => clock.now });
  const records = await play(custody, clock, fleet);
  const listed = async (status) => ids((await custody.list({ status, limit: 1000 })).items);
  const expectLost = async (report, since) => {
    const lost = records.filter(({ lastBadCall }) => lastBadCall >= since);
    expect(await listed("revoked")).toEqual(ids(lost));
    expect(await listed("live")).toEqual(ids(records.filter((record) => !lost.includes(record))));
    expect(report).toMatchObject({ revoked: lost.length, preserved: 600 - lost.length, unresolved: 0 });
    return lost;
  };
  const reason = "portal breach";
  const incident = await custody.revoke({ tool: BAD_TOOL, reason });
  const always = await expectLost(incident, 0);
  const inWindow = await expectLost(await custody.incidents.amend(incident.id, { ...WINDOW, reason }), WINDOW.since);
  await custody.incidents.lift(incident.id, { reason });
  expect(await listed("live")).toHaveLength(600);
  expect((await custody.verify()).ok).toBe(true);
  return { always, inWindow };
}

describe.each(STORES)("on %s", (kind) => {
  test("a fleet loses the 40 of 600 records that one tool reached, and with a window only those from inside it", async () => {
    const fleet = containedFleet(1);
    expect(new Set(fleet.map(({ tool }) => tool)).size).toBe(8);
    const { always, inWindow } = await losses(kind, fleet);
    expect([always.length, inWindow.length]).toEqual([40, 10]);
    expect(always.filter(({ department }) => department !== "sales")).toHaveLength(24);
  });

  test("a tool that every department uses takes all its descendants with it, and nothing else", async () => {
    const { always, inWindow } = await losses(kind, hardFleet(1, { linked: true }));
    expect(new Set(always.map(({ department }) => department)).size).toBe(5);
    expect(inWindow.length).toBeLessThan(always.length);
  });
});

test("the docs give the figures that the fleets produce", async () => {
  const page = readFileSync(new URL("../../docs/concepts/lineage-spread.md", import.meta.url), "utf8");
  expect(page).toContain(await spreadTable(1, openCustody));
});
