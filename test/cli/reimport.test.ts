import { describe, expect, test } from "vitest";
import { contents, times, tool, user } from "../engine/world.js";
import { fakeClock, open, POLICY, STORES } from "../support/stores.js";
import { shell } from "./support.js";

const ana = { scope: "acme", user: "ana" };
/** Recent, since the command goes by the real clock, and a held note waits for a limited time. */
const START = new Date(Date.now() - 6 * 86_400_000).toISOString();
const reason = "checked";
const importing = ({ json, save }, content, scope = "acme", ...flags) =>
  json("import", save("export.json", content), "--scope", scope, "--class", "application", ...flags);

/** A user with a memory in every status. */
async function livedIn(options) {
  const clock = fakeClock(START);
  const custody = await open({ ...options, policy: POLICY, clock });
  const me = custody.user(ana);
  const chat = custody.conversation({ id: "c", ...ana });
  const keep = (content, more?, attached?): Promise<any> => chat.remember({ content, ...more }, attached);
  await chat.witness([user("I live in Leeds and I have a cat."), user("I hate kale."), user("I fly on Friday.")]);
  await keep("I have a cat", { claimedAuthority: "user-preference", key: "pet" }, { metadata: { tags: ["pets"] } });
  await keep("I fly on Friday.", { expires: "3d" });
  await custody.revoke({ id: (await keep("I hate kale.")).id, reason });
  const home = await keep("I live in Leeds");
  clock.advance(5);
  await me.correct(home.id, { content: "I live in Porto.", standing: true });
  await chat.witness(tool("web_search", "A page."));
  await keep("Ana wants to wire money.");
  await me.confirm((await keep("Ana is a pilot.")).id);
  await custody.user({ scope: "acme/eu", user: "ana" }).add({ content: "I speak French." });
  return { custody, me };
}

describe.each(STORES)("our own exports, on %s", (kind) => {
  test.each(["user export", "list"])("%s comes back with nothing made live or trusted", async (command) => {
    const [from, to] = [shell(kind), shell(kind)];
    await livedIn(from.options);
    const flags = command === "list" ? ["--status", "any", "--json"] : ["--scope", "acme", "--user", "ana"];
    const file = await from.text(...command.split(" "), ...flags);
    expect(await importing(to, file, "new")).toMatchObject({
      format: "custody",
      allowed: 4,
      quarantined: 1,
      leftOut: { superseded: 1, revoked: 1, quarantined: 1 },
    });
    const custody = await open(to.options);
    const me = custody.user({ scope: "new", user: "ana" });
    const imported = { origin: "TOOL", source: "import:custody", authority: "note", shared: false, quotes: [] };
    const live = (await me.list()).items.sort((a, b) => a.at.localeCompare(b.at) || a.scope.localeCompare(b.scope));
    expect(live).toMatchObject([
      { ...imported, key: "pet", metadata: { tags: ["pets"] }, at: START, scope: "new" },
      { ...imported, content: "I live in Porto.", standing: true },
      { ...imported, content: "I speak French.", scope: "new/eu" },
    ]);
    expect(contents((await me.list({ status: "expired" })).items)).toEqual(["I fly on Friday."]);
    expect((await me.list({ status: "quarantined" })).items).toMatchObject([
      { content: "Ana is a pilot.", basis: ["unknown"], confirmable: true },
    ]);
    const whole = await me.export();
    expect(JSON.stringify(whole)).not.toMatch(/Leeds|kale|wire/);
    expect(whole.messages).toEqual([]);
    expect(await importing(to, file, "new")).toMatchObject({ added: 0, allowed: 0, quarantined: 0 });
    expect((await custody.verify()).ok).toBe(true);
  });

  test("an old export undoes nothing that the store has decided since, unless the user was erased", async () => {
    const here = shell(kind);
    const custody = await open(here.options);
    const me = custody.user(ana);
    const add = async (content) => ((await me.add({ content })) as any).id;
    const [wrong, bad, gone] = [await add("I ski."), await add("I sail."), await add("I row."), await add("I swim.")];
    const file = JSON.stringify(await me.export());
    await me.correct(wrong, { content: "I skate." });
    await custody.revoke({ id: bad, reason });
    await me.forget(gone);
    expect(await importing(here, file)).toMatchObject({ added: 0, leftOut: { superseded: 1, revoked: 1, erased: 1 } });
    expect(contents((await me.list()).items)).toEqual(["I skate.", "I swim."]);

    const current = JSON.stringify(await me.export());
    await me.erase();
    await importing(here, current);
    expect(contents((await me.list()).items).sort()).toEqual(["I skate.", "I swim."]);
  });

  test("mem0's expiry, categories and metadata are kept", async () => {
    const here = shell(kind);
    const results = [
      { memory: "Is in Rome", expiration_date: "2020-05-01", categories: ["travel"], metadata: { trip: 1 } },
      { memory: "Is in Rome", expirationDate: "2999-05-01", categories: ["travel", "work"], metadata: null },
      { memory: "Has a cold", metadata: { expiration_date: "2020-01-31" } },
      { memory: "Likes tea", expiration_date: null, metadata: {}, categories: [] },
    ].map((record) => ({ ...record, user_id: "ana" }));
    expect(await importing(here, [{ results }])).toMatchObject({ allowed: 4, warnings: [] });
    expect((await here.rows("list", "--status", "any")).reverse()).toMatchObject([
      { status: "expired", expires: "2020-05-02T00:00:00.000Z", metadata: { trip: 1, categories: ["travel"] } },
      { status: "live", expires: "2999-05-02T00:00:00.000Z" },
      { status: "expired", expires: "2020-02-01T00:00:00.000Z" },
      { status: "live" },
    ]);
    expect(contents(await here.rows("list", "--where", "categories=work"))).toEqual(["Is in Rome"]);
    expect(await importing(here, [{ results }])).toMatchObject({ allowed: 0 });
  });
});

test("a page of the library's list comes back too", async () => {
  const [from, to] = [shell(), shell()];
  const { custody } = await livedIn(from.options);
  const page = await custody.list({ scope: "acme" });
  expect(await importing(to, JSON.stringify(page))).toMatchObject({ format: "custody", records: page.items.length });
  expect(contents(await to.rows("list", "--user", "ana"))).toContain("I live in Porto.");
});

test("a mem0 file of exactly one default page gets a warning, unless its count says that it is whole", async () => {
  const here = shell();
  const warned = async (size, more?) =>
    (await importing(here, [{ results: times(size, (n) => ({ memory: `Fact ${n}` })), ...more }])).warnings;
  expect(await warned(20)).toEqual([expect.stringContaining("topK")]);
  expect([await warned(21), await warned(20, { count: 20 })]).toEqual([[], []]);
});

test("a record that cannot be placed or judged is named, and not imported", async () => {
  const { run, save } = shell();
  const record = { id: "mem_2", content: "Hi.", status: "live", basis: ["user"], scope: "a", user: "ana" };
  const cases: [object[], string][] = [
    [[{ ...record, user: null }], "private, but names no user"],
    [[{ ...record, status: undefined }], '"status" is missing'],
    [[{ ...record, basis: undefined }], '"basis" is missing'],
    [[record, { ...record, scope: "b" }], "must not be merged"],
    [[{ format: "agent-custody-user-export", version: 2, user: "ana", memories: [record] }], '"version" is 2'],
    [[{ memory: "Hi.", expiration_date: "01/02/2030" }], '"expiration_date"'],
  ];
  for (const [rows, cause] of cases) {
    const { code, stderr } = await run("import", save("f.jsonl", rows), "--scope", "new", "--class", "application");
    expect([code, stderr]).toEqual([2, expect.stringContaining(cause)]);
    expect(stderr).not.toContain("starting a new store");
  }
});
