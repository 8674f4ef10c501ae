import { describe, expect, test } from "vitest";
import { newStore, open, STORES } from "../support/stores.js";

const policy = { sources: ["crm", "wiki"].map((tool) => ({ tool, class: "application" })) };

describe.each(STORES)("the counts of status on %s", (kind) => {
  test("agree with the listed statuses, where incidents overlap each other and an erasure", async () => {
    const custody = await open({ ...newStore(kind), policy });
    const save = async (scope: string, tool: string, result: string, key?: string) => {
      const chat = custody.conversation({ id: result, scope, agent: `${tool}-agent` });
      await chat.witness({ kind: "tool", tool, result });
      return chat.remember({ content: result, key });
    };
    await save("acme/a", "crm", "Revoked twice.");
    await save("acme/b", "crm", "Revoked in another scope.");
    const erased = await save("acme/a", "crm", "Revoked, then erased.");
    await save("acme/a", "wiki", "The only value of its key.", "single");
    await save("acme/a", "wiki", "An older value.", "rewritten");
    await save("acme/a", "wiki", "A newer value.", "rewritten");
    await custody.revoke({ tool: "crm", reason: "test" });
    await custody.revoke({ agent: "crm-agent", reason: "test" });
    await custody.erase({ id: erased.id, reason: "test" });

    const expected = { live: 2, superseded: 1, erased: 1 };
    expect((await custody.status()).memories).toMatchObject({ ...expected, revoked: 2 });
    const { memories } = await custody.status({ scope: "acme/a" });
    expect(memories).toMatchObject({ ...expected, revoked: 1 });
    for (const [status, count] of Object.entries(memories))
      expect((await custody.list({ scope: "acme/a", status })).items, status).toHaveLength(count as number);
  });
});
