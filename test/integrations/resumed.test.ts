import { describe, expect, test } from "vitest";
import { fakeClock, newStore, open, POLICY, STORES } from "../support/stores.js";
import { adk } from "./drivers/adk.js";
import { aiSdk } from "./drivers/ai-sdk.js";
import { langChain } from "./drivers/langchain.js";
import { CHAT, call, kinds, logged, remember } from "./support.js";

const tools = { crm_lookup: () => ({ plan: "Enterprise since 2024" }) };

describe.each(STORES)("a thread that one process resumes after evidenceDays, on %s", (kind) => {
  test.each(Object.entries({ aiSdk, adk, langChain }))(
    "%s can quote its history, but not what was erased",
    async (_, makeAgent) => {
      const clock = fakeClock();
      const custody = logged(await open({ ...newStore(kind), policy: POLICY, clock }));
      const agent = makeAgent(custody, { conversation: CHAT, tools, recall: false });
      await agent.turn("I am allergic to peanuts.", [[call("crm_lookup")]]);
      const [{ id }] = (await agent.turn("I work at Acme.", [[remember("I work at Acme.")]])).results;
      clock.advance(8);
      expect((await custody.sweep()).expired.evidence).toBe(3);
      await custody.erase({ id, reason: "asked" });

      const before = custody.events.length;
      const { results } = await agent.turn("Remember all that.", [
        [remember("I am allergic to peanuts.", { claimedAuthority: "user-preference" })],
        [remember("Enterprise since 2024", { claimedAuthority: "application-state" })],
        [remember("I work at Acme.", { claimedAuthority: "user-preference" })],
      ]);
      expect(results).toMatchObject([{ verdict: "ALLOW" }, { verdict: "ALLOW" }, { rule: "evidence-required" }]);
      expect(kinds(custody.events.slice(before)).filter((name) => name === "user" || name === "crm_lookup")).toEqual([
        "user",
      ]);

      const calls = custody.sent.length;
      await agent.turn("Thanks.");
      expect(JSON.stringify(custody.sent.slice(calls))).not.toContain("peanuts");
      expect((await custody.verify()).problem).toBeNull();
    },
  );
});
