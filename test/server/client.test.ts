import { describe, expect, test } from "vitest";
import { POLICY, STORES } from "../support/stores.js";
import { serveNew } from "./support.js";

describe.each(STORES)("the client on %s", (kind) => {
  test("carries a quote from witness to revocation", async () => {
    const { custody } = await serveNew(kind, POLICY);
    const chat = custody.conversation({ id: "c", scope: "acme/sales" });
    await chat.witness({ kind: "tool", tool: "vendor_portal", result: "Lead time is 我 six weeks." });
    expect(await chat.remember({ content: "Lead time is 我 six weeks." })).toMatchObject({ verdict: "ALLOW" });
    expect(await chat.recall("lead time")).toHaveLength(1);
    await custody.revoke({ tool: "vendor_portal", since: new Date(0), reason: "breach" });
    expect(await chat.recall("lead time")).toEqual([]);
    expect(await custody.verify()).toMatchObject({ ok: true });
  });
});
