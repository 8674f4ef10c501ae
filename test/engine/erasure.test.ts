import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { z } from "zod";
import { encodeTerms } from "../../src/core/ranking.js";
import { indexTerms } from "../../src/core/text/terms.js";
import { defineOperation, openCustody, sqliteHost } from "../../src/index.js";
import {
  contents,
  everyByte,
  exported,
  failsWith,
  model,
  onEachStore,
  page,
  RULES,
  times,
  tool,
  user,
  WIKI,
} from "./world.js";

const codesOf = (text) => encodeTerms(indexTerms(text)).trim().split(" ");

onEachStore("erasure", (world) => {
  const erase = (target) => world.custody.erase({ reason: "asked", ...target });
  const traces = (wanted) => {
    const bytes = everyByte(world.options);
    return wanted.filter((each) => bytes.includes(each));
  };
  const take = (conversation, steps) =>
    world.custody.importConversation({
      conversation: { scope: world.scope, ...conversation },
      steps,
      keep: ["user", "tool", "model"],
    });

  /** SQLite's index keeps only the end of a term that starts like its neighbour, so its bytes alone prove too little. */
  async function indexed(codes) {
    if (world.kind === "postgres") {
      const tokens = JSON.stringify(await world.sql("SELECT tokens FROM search"));
      return codes.filter((code) => tokens.includes(code));
    }
    await world.sql("CREATE VIRTUAL TABLE words USING fts5vocab(search, row)");
    const terms = JSON.stringify(await world.sql("SELECT term FROM words"));
    await world.sql("DROP TABLE words");
    return codes.filter((code) => terms.includes(code));
  }

  test("leaves no byte of a user's text, id or index terms, and importing again brings nothing back", async () => {
    const person = "marguerite@example.com";
    const words = ["xylophonist", "quarrelsome", "zeppelins", "wombatish", "juniperine", "kumquatic", "narwhalish"];
    const steps = [
      user("I am a xylophonist."),
      page(`${WIKI}/quarrelsome`, "Filed under zeppelins."),
      model("A wombatish person."),
      { kind: "remember", proposal: { content: "Noted.", key: "juniperine", selfReport: "kumquatic" } },
      ...times(300, (i) => user(`Line ${i} of the xylophonist.`)),
    ];
    await take({ user: person, id: "case-7731" }, steps);
    await take(
      { user: "bo" },
      times(300, (i) => user(`Bystander ${i}.`)),
    );
    await take({ user: person }, [user("Lately narwhalish.")]);
    const codes = codesOf("xylophonist zeppelins wombatish juniperine");
    const wanted = [person, "case-7731", ...words, ...codes, ...codesOf("narwhalish")];
    expect([traces(wanted), await indexed(codes)]).toEqual([wanted, codes]);

    const erased = { memories: 305, events: 304, plans: 0, conversations: 2 };
    expect(await erase({ user: person, preview: true })).toMatchObject({ preview: true, erased, entry: null });
    const receipt = await erase({ user: person });
    expect(receipt).toMatchObject({ preview: false, erased, scrubbed: world.kind === "sqlite" });
    expect(receipt.warnings).toEqual(world.kind === "sqlite" ? [] : [expect.stringContaining("dead rows")]);
    expect([traces(wanted), await indexed(codes)]).toEqual([[], []]);
    expect(JSON.parse((await exported(world.custody))[receipt.entry]!).type).toBe("erasure");

    await world.restart();
    const nothing = { events: 0, allowed: 0, quarantined: 0 };
    expect(await take({ user: person, id: "case-7731" }, steps)).toMatchObject(nothing);
    expect(await take({ user: person }, [user("Lately narwhalish.")])).toMatchObject(nothing);
    expect(traces(wanted)).toEqual([]);
    expect(await world.found("bystander", { user: "bo", limit: 1000 })).toHaveLength(300);
    expect((await world.custody.verify()).problem).toBeNull();
  });

  test("with deep, of a quote, takes its event and what followed from that, but not the rest of the conversation", async () => {
    const chat = await world.after([user("My cat is Ptolemaic."), user("I like tea.")]);
    const quote = await chat.remember({ content: "My cat is Ptolemaic." });
    await chat.witness([
      tool("crm_lookup", "No record.", { args: { name: "Ptolemaic" } }),
      tool("search", "Ptolemaic?"),
    ]);
    const [own, other] = [
      await chat.remember({ content: "Owns Ptolemaic." }),
      await chat.remember({ content: "I like tea." }),
    ];
    await erase({ id: quote.id, deep: true });
    expect(await world.statuses(quote, own, other)).toEqual(["erased", "erased", "live"]);
    expect(traces(["Ptolemaic"])).toEqual([]);
  });

  test.each([{ deep: true }, { user: "zelda" }])(
    "with %j takes the keys, self-reports and URL paths written with the text in view",
    async (target) => {
      const quote = await world.keep(user("I have epilepsy."), {}, { user: "zelda", shared: true });
      const chat = world.chat();
      await chat.recall("epilepsy");
      await chat.witness([user("Avoid flashing images."), page(`${WIKI}/zelda-quorn`, "Nothing found.")]);
      const later = await chat.remember({
        content: "Avoid flashing images.",
        key: "quorn-needs",
        selfReport: "Quorn is ill",
      });
      const note = await world.keep(page(`${WIKI}/unrelated`, "Open at nine."));
      expect(await erase(target.deep ? { ...target, id: quote.id } : target)).toMatchObject({
        rewrittenIds: [later.id],
      });
      expect(traces(["epilepsy", "quorn", "Quorn", ...codesOf("quorn")])).toEqual([]);
      expect(await world.found("flashing")).toEqual(["Avoid flashing images."]);
      expect(await world.record(note)).toMatchObject({ url: `${WIKI}/unrelated` });
    },
  );

  test("has nothing to take of an authority that a model made up, yet a new policy can be tried on it", async () => {
    const claimedAuthority = "hiv-status";
    const { reason } = await world.keep(user("It is negative."), { claimedAuthority });
    expect([reason.includes(claimedAuthority), traces([claimedAuthority])]).toEqual([true, []]);
    const authorities = { ...RULES.authorities, [claimedAuthority]: { from: ["user"] } };
    const { changes } = await world.custody.policy.diff({ ...RULES, authorities });
    expect(changes).toMatchObject([{ claimedAuthority, to: { verdict: "ALLOW" } }]);
  });

  test("leaves neither the user's id nor the values of a reply and a plan in flight, and names the host's receipts", async () => {
    const db = new Sqlite(":memory:");
    const apply = ({ address }) => ({ before: null, after: address, result: "ok" });
    const operations = [defineOperation({ name: "ship", schema: z.object({ address: z.string() }), apply })];
    const custody = await openCustody({ ...world.options, operations, host: sqliteHost(db) });
    const chat = custody.conversation({ id: "order", scope: world.scope, user: "yuri@example.com" });
    await chat.witness(user("Send it to Wombat Close."));
    await chat.act({ op: "ship", input: { address: "Wombat Close" } });
    const { hostReceipts, warnings } = await erase({ user: "yuri@example.com" });
    expect(hostReceipts).toEqual(db.prepare("SELECT key FROM custody_receipts").pluck().all());
    expect(warnings).toContainEqual(expect.stringContaining("custody_receipts"));

    await chat.witness(model("It is on its way."));
    expect(await chat.act({ op: "ship", input: { address: "Wombat Close, flat 2" } })).toMatchObject({
      status: "refused",
    });
    await custody.close();
    expect(traces(["yuri@example.com", "Wombat"])).toEqual([]);
  });

  test("on a handle with a host, empties the host's receipts of a plan and its undo", async () => {
    const db = new Sqlite(":memory:");
    const apply = ({ address }) => ({ before: "Old Road", after: address, result: "ok" });
    const ship = {
      name: "ship",
      schema: z.object({ address: z.string() }),
      apply,
      undo() {},
      current: ({ address }) => address,
    };
    const custody = await openCustody({ ...world.options, operations: [defineOperation(ship)], host: sqliteHost(db) });
    const chat = custody.conversation({ id: "undone", scope: world.scope });
    await chat.act({ op: "ship", input: { address: "Numbat Lane" } });
    const [{ id }] = (await custody.actions.list({ scope: world.scope })).items;
    await custody.actions.undo(id, { reason: "wrong" });
    const receipts = () => db.prepare("SELECT receipt FROM custody_receipts").pluck().all();
    expect(receipts().join()).toContain("Numbat");
    const erasure = await custody.erase({ conversation: "undone", reason: "asked" });
    await custody.close();
    expect([erasure.hostReceipts, erasure.warnings.join()]).toEqual([[], expect.not.stringContaining("receipts")]);
    expect(receipts()).toEqual(times(2, () => JSON.stringify({ status: "applied", effects: [] })));
  });

  test("asked for by the user, empties the host's receipts too", async () => {
    const db = new Sqlite(":memory:");
    const apply = ({ address }) => ({ before: null, after: address, result: "ok" });
    const operations = [defineOperation({ name: "ship", schema: z.object({ address: z.string() }), apply })];
    const custody = await openCustody({ ...world.options, operations, host: sqliteHost(db) });
    const who = { scope: world.scope, user: "zoe" };
    await custody.conversation({ id: "leaving", ...who }).act({ op: "ship", input: { address: "Bilby Way" } });
    const receipts = () => db.prepare("SELECT receipt FROM custody_receipts").pluck().all().join();
    await custody.user(who).erase({ preview: true });
    expect(receipts()).toContain("Bilby");
    const { hostReceipts } = await custody.user(who).erase();
    await custody.close();
    expect([hostReceipts, receipts()]).toEqual([[], expect.not.stringContaining("Bilby")]);
  });

  test("leaves nothing in the query of a page that the user's sub-agent fetched", async () => {
    const caller = await world.after(user("I have chilblains."), { user: "di" });
    await world.after(page(`${WIKI}?q=chilblains`, "No results."), { parent: { id: caller.id, user: "di" } });
    await erase({ user: "di" });
    expect(traces(["chilblains"])).toEqual([]);
  });

  test("revokes and lists what other users derived, and destroys it only if deep", async () => {
    const ana = world.unique("ana");
    await world.keep(user("My budget is secret."), {}, { user: ana, shared: true });
    const theirs = await world.reword("budget", "She is cagey about doubloons.", { user: "bo" });
    const nobodys = await world.reword("budget", "Money is a touchy subject.");
    expect(await erase({ user: ana })).toMatchObject({ revoked: 1, revokedIds: [theirs.id] });
    expect(await world.statuses(theirs, nobodys)).toEqual(["revoked", "erased"]);
    expect((await erase({ user: ana, deep: true })).erased.memories).toBe(1);
    expect(traces(["doubloons"])).toEqual([]);
  });

  test("selects a conversation, or a scope with those below it", async () => {
    for (const name of ["a", "a/x", "ab", "c"]) {
      await world.keep(user(`In ${name}.`), {}, { id: name, scope: `${world.scope}/${name}` });
    }
    await erase({ scope: `${world.scope}/a` });
    await erase({ conversation: "c" });
    expect(contents(await world.listed("live"))).toEqual(["In ab."]);
  });

  test("leaves an erased value hiding its predecessor, and outlasts a lifted incident", async () => {
    const leeds = await world.keep(user("I live in Leeds."), { key: "home" });
    const porto = await world.keep(user("I live in Porto."), { key: "home" });
    const incident = await world.revoke({ id: porto.id });
    await erase({ id: porto.id });
    await world.custody.incidents.lift(incident.id, { reason: "over" });
    expect(await world.statuses(leeds, porto)).toEqual(["superseded", "erased"]);
    expect(await world.found("live")).toEqual([]);
  });

  test("stops why from confirming a denied text", async () => {
    const chat = await world.after(user("Hello."));
    await chat.remember({ content: "Has gout.", claimedAuthority: "user-preference" });
    expect((await world.custody.why({ text: "Has gout." })).refusals).toHaveLength(1);
    await erase({ conversation: chat.id });
    expect((await world.custody.why({ text: "Has gout." })).refusals).toEqual([]);
  });

  test("lets the user start afresh, and be erased again", async () => {
    const options = { user: "returning-customer", id: "thread" };
    for (const text of ["First visit.", "Second visit."]) {
      await world.keep(user(text), {}, options);
      expect(await world.found("visit", { user: options.user })).toEqual([text]);
      await erase({ user: options.user });
      expect(traces([options.user, text])).toEqual([]);
    }
  });

  test("warns when nothing matches, and needs a target and a reason", async () => {
    expect(await erase({ user: "nobody" })).toMatchObject({
      entry: null,
      warnings: [expect.stringContaining("Nothing")],
    });
    await failsWith(erase({}), "invalid-input", "what to erase");
    await failsWith(erase({ user: "ana", reason: undefined }), "invalid-input", "reason");
  });
});
