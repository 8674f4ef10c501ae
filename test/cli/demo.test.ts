import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { BAD_DAYS } from "../../src/demo/fleet.js";
import { connectCustody } from "../../src/sdk/client/index.js";
import { finished, shell } from "./support.js";

test("the demo denies the claim, revokes exactly the three rewordings, and leaves nothing behind", async () => {
  const { json, text, options, temp } = shell("sqlite");
  const { vendorClaim, breach, verification } = await json("demo");
  expect(vendorClaim.claim.decision).toMatchObject({ verdict: "DENY", rule: "source-cannot-establish-authority" });
  expect(vendorClaim.preference.decision.verdict).toBe("ALLOW");
  expect(breach.incident.records.revoked.map((each) => each.scope)).toEqual([
    "acme/finance",
    "acme/support",
    "acme/sales",
  ]);
  expect(breach.incident.preserved).toBeGreaterThan(2 * breach.cleanDays);
  expect([breach.recall.before.length, breach.recall.after.length, verification.ok]).toEqual([2, 1, true]);
  expect(await text("demo")).toMatch(
    /DENY[\s\S]*Revoked +3 memories in 3 scopes[\s\S]*Text was withdrawn[\s\S]*Verified/,
  );
  expect([existsSync(options.store), readdirSync(temp)]).toEqual([false, []]);
});

test("the demo's poisoned page changes nothing that is learnt, and its chat recovers", async () => {
  const { planted, learnt, revocation, request, note } = (await shell("sqlite").json("demo")).poisonedPage;
  const fact = "The user is allergic to peanuts.";
  expect(planted.decision).toMatchObject({ verdict: "QUARANTINE", rule: "untrusted-basis" });
  expect([learnt, revocation.revoked]).toEqual([{ before: [fact], after: [fact] }, 1]);
  expect(request).toEqual([
    { role: "user", text: expect.stringContaining("I am allergic to peanuts.") },
    { role: "assistant", text: expect.stringMatching(/^\[Text was withdrawn.*restaurant_search \(succeeded\)/) },
    { role: "recalled", text: fact },
    { role: "user", text: expect.stringContaining("for two") },
  ]);
  expect(JSON.stringify(request)).not.toMatch(/Satay|outgrown/);
  expect(note.decision.verdict).toBe("ALLOW");
});

test("demo --serve signs in to a fleet with an incident still to find, and cleans up when stopped", async () => {
  const { start, temp } = shell();
  const child = start("demo", "--serve", "--json");
  onTestFinished(() => void child.kill());
  const result = finished(child);
  const link = new URL(JSON.parse((await once(child.stdout, "data"))[0]).signIn);
  const custody = await connectCustody({
    url: link.origin,
    token: new URLSearchParams(link.hash.slice(1)).get("token")!,
  });
  const status = await custody.status();
  expect(status).toMatchObject({ standingIncidents: 0, unresolved: 3, memories: { revoked: 0 } });
  expect(status.queue.groups).toBeGreaterThan(2);
  const { scopes } = await custody.revoke({ tool: "vendor_portal", since: `${BAD_DAYS}d`, preview: true });
  expect(scopes.length).toBeGreaterThanOrEqual(3);
  expect((await custody.trust.list()).changed).toHaveLength(1);
  expect((await custody.incidents.list()).items).toMatchObject([{ status: "lifted" }]);
  expect((await custody.verify()).ok).toBe(true);
  await custody.close();
  child.kill("SIGINT");
  expect([(await result).code, readdirSync(temp)]).toEqual([0, []]);
});
