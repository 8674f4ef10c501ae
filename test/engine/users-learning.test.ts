import { describe, expect, test } from "vitest";
import { connect, serveNew } from "../server/support.js";
import { extractByRule, ScriptedLearner } from "../support/learner.js";
import { fakeClock, openNew, STORES } from "../support/stores.js";
import { contents, exported, model, RULES, tool, user } from "./world.js";

const ana = { scope: "acme", user: "ana" };

async function start(via) {
  const [learner, clock, errors] = [new ScriptedLearner(), fakeClock(), [] as any[]];
  const options = { learner, clock, onError: (error) => errors.push(error) };
  let custody: any;
  if (via === "the server's learner") ({ custody } = await serveNew("sqlite", RULES, options));
  else if (via === "the client's learner") {
    const { url, token } = await serveNew("sqlite", RULES, { clock });
    custody = await connect(url, token, { learner, onError: options.onError });
  } else custody = await openNew(via, RULES, options);
  let chats = 0;
  async function say(...events) {
    clock.advance(1);
    const chat = custody.conversation({ id: `c-${++chats}`, ...ana });
    await chat.witness(events);
    await chat.learn();
    clock.advance(1);
    return chat;
  }
  const me = custody.user(ana);
  const listed = async (status?) => contents((await me.list({ status })).items);
  return { custody, learner, clock, errors, me, say, listed };
}

describe.each([...STORES, "the server's learner", "the client's learner"])("users and learning, with %s", (via) => {
  test("a fact is listed once with all its quotes, and is corrected with its repeats", async () => {
    const { me, say, listed, custody } = await start(via);
    await say(user("I live in Leeds."));
    await say(user("I still live in Leeds."));
    const { items } = await me.list();
    expect(items).toMatchObject([
      {
        content: "The user lives in Leeds.",
        quotes: [
          { text: "I still live in Leeds", conversation: "c-2" },
          { text: "I live in Leeds", conversation: "c-1" },
        ],
      },
    ]);
    await me.correct(items[0].id, { content: "Home is Porto.", learn: false });
    expect(await listed()).toEqual(["Home is Porto."]);
    expect((await custody.list({ status: "superseded" })).items).toHaveLength(2);
    expect((await custody.verify()).ok).toBe(true);
  });

  test("a corrected fact's words leave the quotes of its message", async () => {
    const { me, say, custody } = await start(via);
    const chat = await say(user("My cat is called Tom, and I live in Leeds."));
    await chat.remember({ content: "My cat is called Tom" });
    const fact = (await me.list()).items.find(({ origin }) => origin === "MODEL");
    expect(contents(await custody.recall("Tom", ana))).toEqual([expect.stringContaining("Leeds")]);
    await me.correct(fact.id, { content: "Home is Porto.", learn: false });
    const shown = JSON.stringify([await custody.recall("Tom Leeds", ana), await me.list()]);
    expect(shown).toContain("My cat is called Tom");
    expect(shown).not.toContain("Leeds");
  });

  test("what is typed is compared both ways, and never rewritten", async () => {
    const { me, say, listed, learner, custody } = await start(via);
    await say(user("I live in Leeds. I like tea."));
    learner.takeSent();
    await me.add({ content: "I live in Porto." });
    await me.add({ content: "I like tea." });
    await me.add({ content: "👍" });
    expect(learner.extracts).toEqual([]);
    expect(await listed()).toEqual(["👍", "I like tea.", "I live in Porto."]);
    await say(user("I live in Oslo."));
    expect(await listed()).toEqual(["The user lives in Oslo.", "👍", "I like tea."]);
    expect((await custody.status()).learning).toMatchObject({ pending: 0, missed: 0 });
  });

  test("an imported memory gives way to what its user says later, and a tool's record does not", async () => {
    const { say, listed, custody } = await start(via);
    await custody.trust.grant({ tool: "import:mem0", class: "application", scope: "acme", reason: "moved" });
    for (const step of [tool("import:mem0", "Lives in Leeds"), tool("crm_lookup", "Lives at 1 High Street")])
      await custody.importConversation({ conversation: ana, steps: [step], keep: ["tool"] });
    await say(user("I live in Porto."));
    expect(await listed()).toEqual(["The user lives in Porto.", "Lives at 1 High Street"]);
  });

  test("a learner that fails loses nothing that was typed, and compares it later", async () => {
    const { me, say, listed, learner, custody } = await start(via);
    await say(user("I live in Leeds."));
    const compare = learner.onCompare;
    learner.onCompare = () => Promise.reject(new Error("down"));
    expect(await me.add({ content: "I live in Porto." })).toMatchObject({ verdict: "ALLOW" });
    expect(await listed()).toHaveLength(2);
    learner.onCompare = compare;
    await custody.sweep();
    expect(await listed()).toEqual(["I live in Porto."]);
  });

  test("confirm restores what the user asked to forget, and forget destroys it", async () => {
    const { me, say, listed, custody } = await start(via);
    await say(user("I work at Acme."));
    await say(user("I still work at Acme."));
    await say(user("Forget where I work."));
    expect(await listed()).toEqual([]);
    const [forgotten, another] = (await me.list({ status: "forgotten" })).items;
    expect([forgotten.confirmable, another]).toEqual([true, undefined]);
    const { entry } = await me.confirm(forgotten.id);
    expect(JSON.parse((await exported(custody))[entry]).change.by).toBe("user");
    expect(await listed("any")).toEqual(["The user works at Acme."]);
    await me.forget(forgotten.id);
    expect(JSON.stringify(await me.export())).not.toContain("Acme");
    expect((await custody.verify()).ok).toBe(true);
  });

  test("a fact that needed an untrusted reply waits for the user, and shows only their side of it", async () => {
    const { me, say, listed, learner } = await start(via);
    const extract = learner.onExtract;
    learner.onExtract = (input) => {
      const answer = extract(input);
      for (const fact of answer.facts) fact.quotes.push("The page says narwhals");
      return answer;
    };
    await say(tool("web_search", "Nuts."), model("The page says narwhals. Are you allergic?"), user("Yes, severely."));
    const { items } = await me.list({ status: "quarantined" });
    expect(items).toMatchObject([{ content: "The user is allergic.", confirmable: true, quotes: [{ text: "Yes" }] }]);
    expect(JSON.stringify([items, await me.export()])).not.toContain("narwhals");
    await me.confirm(items[0].id);
    expect(await listed()).toEqual(["The user is allergic."]);
  });

  test("a fact that is said again keeps its standing and metadata, also through a correction", async () => {
    const { me, say, custody } = await start(via);
    const terms = { standing: true, metadata: { category: "food" } };
    await me.add({ content: "I like tea.", ...terms });
    await say(user("I like tea."));
    const { items } = await me.list();
    expect(items).toMatchObject([{ content: "The user likes tea.", ...terms }]);
    await me.correct(items[0].id, { content: "I like coffee." });
    await me.add({ content: "I like coffee." });
    expect((await me.list()).items).toMatchObject([{ content: "I like coffee.", ...terms }]);
    await me.add({ content: "I like coffee.", standing: false });
    expect((await custody.list()).items.map(({ standing }) => standing)).toEqual([undefined]);
    expect((await custody.verify()).problem).toBeNull();
  });

  test.each([
    ["5d", undefined, 0],
    [undefined, "5d", 0],
    ["30d", "5d", 0],
    ["5d", "30d", 1],
  ])("a fact said with the end %s, and again with %s, ends as it was last dated", async (first, second, left) => {
    const { learner, clock, say, listed, custody } = await start(via);
    for (const expires of [first, second]) {
      learner.onExtract = (input) => ({ facts: extractByRule(input).facts.map((fact) => ({ ...fact, expires })) });
      await say(user("I work in Paris."));
    }
    expect(await listed()).toHaveLength(1);
    clock.advance(10);
    expect(await listed()).toHaveLength(left);
    expect((await custody.verify()).problem).toBeNull();
  });

  test("a fact with an end never replaces one that outlasts it, whichever is learnt first", async () => {
    const { me, learner, clock, say, listed, custody } = await start(via);
    const withEnd = (fact) => ({ ...fact, expires: fact.content.includes("Paris") ? "9d" : undefined });
    learner.onExtract = (input) => ({ facts: extractByRule(input).facts.map(withEnd) });
    await (await say(user("I live in Leeds."))).remember({ content: "Ana lives in a flat." });
    await say(user("I live in Paris."), user("I work in Paris."));
    await me.add({ content: "I live in a hotel.", expires: "2d" });
    await say({ ...user("I work at Acme."), at: "2020-01-01T00:00:00Z" });
    clock.advance(20);
    expect(await listed()).toEqual(["The user works at Acme.", "Ana lives in a flat.", "The user lives in Leeds."]);

    await say(user("I live in Paris."), user("I live in Porto."));
    expect(await listed()).toEqual(["The user lives in Porto.", "The user works at Acme."]);
    expect((await custody.verify()).problem).toBeNull();
  });

  test.each(["confirm", "lift", "amend"])(
    "a fact restored by %s is compared with those learnt meanwhile",
    async (how) => {
      const { me, learner, clock, say, listed, custody } = await start(via);
      await say(user("I live in Leeds."), user("I like tea."));
      const home = (await me.list({ query: "Leeds" })).items[0];
      if (how === "confirm") await say(user("Forget where I live."));
      const incident =
        how !== "confirm" && (await custody.revoke({ conversation: "c-1", scope: "acme", reason: "doubt" }));
      learner.takeSent();
      await say(user("I live in Porto."));
      expect(learner.takeSent()).not.toContain("Leeds");
      // The text of its message has expired by then.
      clock.advance(200);
      if (how === "confirm") await me.confirm(home.id);
      if (how === "lift") await custody.incidents.lift(incident.id, { reason: "cleared" });
      if (how === "amend") await custody.incidents.amend(incident.id, { until: "2020-01-01", reason: "narrower" });
      if (how !== "confirm") await custody.learn();
      expect(await listed()).toEqual(["The user lives in Porto.", "The user likes tea."]);
      expect(await listed("superseded")).toEqual(["The user lives in Leeds."]);
      expect(learner.extracts).toEqual([]);
      expect((await custody.verify()).problem).toBeNull();
    },
  );

  test("text that is typed again with an end expires, and without one lasts", async () => {
    const { me, clock, listed } = await start(via);
    await me.add({ content: "I have a cold." });
    await me.add({ content: "I have a cold.", expires: "2d" });
    await me.add({ content: "I am on a diet.", expires: "2d" });
    await me.add({ content: "I am on a diet." });
    clock.advance(3);
    expect(await listed()).toEqual(["I am on a diet."]);
  });
});
