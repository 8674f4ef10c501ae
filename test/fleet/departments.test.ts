import { expect, test, vi } from "vitest";
import { newStore, open, STORES } from "../support/stores.js";
import { expectSound, listed, startProcess, times } from "./support.js";

const PROCESSES = 8;
const BREACHED = "vendor_portal";
const departments = Array.from({ length: 25 }, (_, n) => ({
  scope: `acme/department-${n}`,
  tool: n < 2 ? BREACHED : `system_${n}`,
}));
const policy = {
  authorities: { "application-state": { from: ["application"] } },
  sources: departments.map((department) => ({ ...department, class: "application" })),
};

test.each(STORES)("8 processes race to create a store, and a revocation races 25 departments, on %s", async (kind) => {
  const options = { ...newStore(kind), policy };
  const members = await times(PROCESSES, () => startProcess());
  await Promise.all(members.map(({ run }) => run("open", options)));
  const custody = await open(options);
  const shareOf = (member) => departments.filter((_, n) => n % PROCESSES === member);
  const working = Promise.all(members.map(({ run }, member) => run("departments", shareOf(member))));
  const untilEachHas = (status, least, scopes) =>
    vi.waitFor(
      async () => {
        const records = await listed(custody, { status });
        for (const { scope } of scopes)
          expect(records.filter((each) => each.scope === scope).length).toBeGreaterThanOrEqual(least);
      },
      { timeout: 60_000, interval: 100 },
    );

  await Promise.race([untilEachHas("live", 4, departments), working]);
  const incident = await custody.revoke({ tool: BREACHED, reason: "breach" });
  // The monotonic clock is the machine's, so the processes share it.
  const returnedAt = process.hrtime.bigint();
  await Promise.all(members.map(({ run }) => run("stop")));
  const reports = (await working).flat();
  await Promise.all(members.map(({ run }) => run("close")));

  expect(incident.revoked).toBeGreaterThanOrEqual(8);
  expect(reports).toHaveLength(25);
  for (const { scope, tool, writes, recalls } of reports) {
    const live = (await listed(custody, { scope })).map(({ id }) => id);
    const later = recalls.filter(({ startedAt }) => BigInt(startedAt) > returnedAt);
    expect(later.length).toBeGreaterThan(0);
    if (tool === BREACHED) {
      expect(later.filter(({ hits }) => hits > 0)).toEqual([]);
      expect(writes.at(-1)).toMatchObject({ verdict: "DENY", rule: "revoked-source" });
      expect(live).toEqual([]);
    } else {
      expect(recalls.filter(({ hits }) => hits === 0)).toEqual([]);
      expect(writes.filter(({ verdict }) => verdict !== "ALLOW")).toEqual([]);
      expect(live.sort()).toEqual(writes.map(({ id }) => id).sort());
    }
  }
  await expectSound(custody);
  const types: string[] = [];
  for await (const leaf of custody.export()) types.push(JSON.parse(leaf).type);
  expect(types.filter((type) => type === "created" || type === "policy")).toEqual(["created"]);
});
