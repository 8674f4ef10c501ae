import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { describe, expect, test } from "vitest";
import { LIMITS } from "../../src/index.js";
import { CustodyError } from "../../src/sdk/client/index.js";
import { connect, serveNew } from "../server/support.js";
import { openNew, POLICY, STORES } from "../support/stores.js";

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

  test("keeps what a sub-agent that names no user saves for its parent's user, and erases it with them", async () => {
    const { custody } = await serveNew(kind, POLICY);
    const [scope, content] = ["acme/sales", "The test was positive."];
    const parent = { id: "main", user: "ann" };
    await custody.conversation({ ...parent, scope }).witness({ kind: "user", text: "Look up my results." });
    const helper = custody.conversation({ id: "helper", scope, parent });
    await helper.witness({ kind: "tool", tool: "vendor_portal", result: content });
    await helper.remember({ content });
    const found = (user) => custody.recall("positive", { scope, user });
    expect([await found("ann"), await found("bob")]).toMatchObject([[{ content }], []]);
    await custody.erase({ user: "ann", reason: "asked" });
    expect(await found("ann")).toEqual([]);
  });
});

test("a failure is the same CustodyError as the library's", async () => {
  const [{ custody }, library] = [await serveNew(), await openNew("sqlite")];
  const mistakes = [
    (each) => each.why("mem_7"),
    (each) => each.policy.apply({ authorities: 3 }),
    (each) => each.conversation({ id: "c", scope: "a//b" }).recall("x"),
    (each) => each.revoke({ tool: "t", since: new Date("soon"), reason: "breach" }),
    (each) => each.list({ after: "x" }),
  ];
  for (const mistake of mistakes) {
    const [remote, local] = await Promise.all([custody, library].map((each) => mistake(each).catch((error) => error)));
    expect(remote).toBeInstanceOf(CustodyError);
    expect([remote.code, remote.message]).toEqual([local.code, local.message]);
  }
});

test("a wrong URL or token fails on connecting", async () => {
  const { url, token } = await serveNew();
  await expect(connect(url, "custody_wrong")).rejects.toMatchObject({ code: "unauthenticated" });
  await expect(connect(url, undefined)).rejects.toThrow(/custody token create/);
  await expect(connect("localhost:7431", token)).rejects.toThrow(/such as http:/);
  await expect(connect(url.replace("http:", "https:"), token)).rejects.toMatchObject({ code: "store-unavailable" });
  await connect(`${url}/`, `${token}\r\n`);
});

test("the largest event passes, and a larger request is refused before it is sent", async () => {
  const chat = (await serveNew()).custody.conversation({ id: "c", scope: "acme" });
  const event = { kind: "system", text: "word ".repeat(LIMITS.eventLength / 5) } as const;
  expect((await chat.witness(event)).events).toHaveLength(1);
  await expect(chat.witness(Array(9).fill(event))).rejects.toMatchObject({ code: "limit-exceeded" });
});

test("closing waits for a burst of calls, and pages then cover each once", async () => {
  const { url, token, custody } = await serveNew();
  const writer = await connect(url, token);
  const chat = writer.conversation({ id: "c", scope: "acme" });
  const writes = Array.from({ length: 400 }, (_, n) => chat.remember({ content: `Note ${n}.` }));
  await writer.close();
  await expect(chat.recall("note")).rejects.toMatchObject({ code: "closed" });
  const listed: string[] = [];
  for (let after; after !== null; ) {
    const page = await custody.list({ limit: 150, after });
    listed.push(...page.items.map(({ id }) => id));
    after = page.next;
  }
  expect(listed.sort()).toEqual((await Promise.all(writes)).map(({ id }: any) => id).sort());
});

test("the client loads no engine, driver or server", async () => {
  const entryPoints = [fileURLToPath(new URL("../../src/sdk/client/index.ts", import.meta.url))];
  const { metafile } = await build({ entryPoints, bundle: true, write: false, platform: "node", metafile: true });
  const files = Object.keys(metafile.inputs);
  expect(files).toContain("src/sdk/handle.ts");
  expect(
    files.filter((file) => /^src\/(embedded|store|server)\/|node_modules\/(?!(zod|@opentelemetry\/api)\/)/.test(file)),
  ).toEqual([]);
});

test("an agent's token leaves the list with the token that minted it", async () => {
  const { url, custody } = await serveNew();
  const runtime = await custody.tokens.create({ name: "app", role: "runtime" });
  await (await connect(url, runtime.token)).tokens.mint({ conversation: { id: "c", scope: "acme" } });
  expect(await custody.tokens.list()).toHaveLength(3);
  await custody.tokens.revoke(runtime.id);
  expect(await custody.tokens.list()).toMatchObject([{ role: "admin" }]);
});
