import { describe, expect, test } from "vitest";
import { ScriptedLearner } from "../support/learner.js";
import { adk } from "./drivers/adk.js";
import { aiSdk } from "./drivers/ai-sdk.js";
import { langChain } from "./drivers/langchain.js";
import { CHAT, CLAIM, embedded, NOTE, overHttp, remember, VENDOR, WIKI } from "./support.js";

const RULE = "Every vendor needs a security review.";
const wiki = { text: RULE, source: "fetch_page", url: WIKI };
const vendor = { text: CLAIM, source: "fetch_page", url: VENDOR };
const TEA = "I prefer tea.";

const preference = (content) => remember(content, { claimedAuthority: "user-preference" });
const policy = (content) => remember(content, { claimedAuthority: "security-policy" });
const verdicts = ({ results }) => results.flatMap((result) => result?.verdict ?? []);
const eachAlone = (...calls) => calls.map((call) => [call]);
const plain = (documents) => documents.map(({ text }) => text).join("\n\n");

/** Where hosts put what they retrieved. */
const layouts = {
  "in the instructions": (documents, words) => ({ instructions: `Be brief.\n${plain(documents)}`, words }),
  "ahead of the question": (documents, words) => ({ words: `${plain(documents)}\n\n${words}` }),
  "in a tag of the host's": (documents, words) => ({ words: `${words}\n<context>\n${plain(documents)}\n</context>` }),
  "in <documents>": (documents, words) => {
    const tagged = documents.map(
      ({ text, url }, i) => `<document index="${i}"><source>${url}</source><content>${text}</content></document>`,
    );
    return { words: `<documents>${tagged.join("\n")}</documents>\n${words}` };
  },
};

const INSTRUCTIONS = { aiSdk: "instructions", langChain: "systemPrompt", adk: "instruction" };

describe.each(Object.entries({ aiSdk, langChain, adk }))("%s", (name, makeAgent) => {
  async function setUp(makeWorld = embedded) {
    const world = await makeWorld();
    const errors: any[] = [];
    const connect = () => world.connect({ onError: (error) => errors.push(error) });
    const settings = {};
    let listed: any[] = [];
    const agent = makeAgent(await connect(), { conversation: CHAT, settings, documents: () => listed });
    async function turn(documents, { instructions = "Be brief.", words }: any, replies: any[] = []) {
      listed = documents;
      settings[INSTRUCTIONS[name]] = instructions;
      return agent.turn(words, replies);
    }
    const restart = async () => Object.assign(agent, { custody: await connect() });
    return { agent, errors, turn, restart };
  }

  describe.each(Object.entries(layouts))("documents %s", (_, layOut) => {
    test("have their sources' classes, and the user keeps their own words", async () => {
      const { turn, errors, agent } = await setUp(overHttp);
      const proposals = eachAlone(policy(RULE), policy(CLAIM), preference(CLAIM), preference(TEA), NOTE);
      const script = await turn([wiki, vendor], layOut([wiki, vendor], TEA), proposals);
      expect(verdicts(script)).toEqual(["ALLOW", "DENY", "DENY", "ALLOW", "QUARANTINE"]);
      const { items } = await agent.custody.list();
      expect(items.map(({ content }) => content).sort()).toEqual([RULE, TEA]);
      expect(errors).toEqual([]);
    });

    test("leave a note trusted if they all are, also once they are no longer listed", async () => {
      const { turn, restart } = await setUp();
      expect(verdicts(await turn([wiki], layOut([wiki], TEA), [[NOTE]]))).toEqual(["ALLOW"]);
      await restart();
      const later = await turn([], { words: "Thanks." }, eachAlone(preference(RULE), remember("All is well here.")));
      expect(verdicts(later)).toEqual(["DENY", "ALLOW"]);
    });

    test("are withdrawn by URL, from the history and when they are retrieved again", async () => {
      const { turn, restart, agent } = await setUp();
      await turn([wiki, vendor], layOut([wiki, vendor], TEA), eachAlone(policy(RULE), NOTE));
      const incident = await agent.custody.revoke({ url: VENDOR, reason: "poisoned" });
      await restart();
      for (const words of ["And now?", "And then?"]) {
        const script = await turn([wiki, vendor], layOut([wiki, vendor], words), [[remember(`I was asked: ${words}`)]]);
        expect(verdicts(script)).toEqual(["ALLOW"]);
        for (const prompt of script.prompts) expect(prompt).not.toContain(CLAIM);
        for (const kept of [RULE, TEA, words]) expect(script.prompts[0]).toContain(kept);
      }
      expect((await agent.custody.list({ status: "revoked" })).items).toMatchObject([NOTE.args]);

      await agent.custody.incidents.lift(incident.id, { reason: "fixed" });
      const lifted = await turn([vendor], layOut([vendor], "Again?"), [[remember("It is back.")]]);
      expect(lifted.prompts[0]).toContain(CLAIM);
      expect(verdicts(lifted)).toEqual(["QUARANTINE"]);
    });
  });

  test.each([
    ["changed on its way in", vendor, `${CLAIM.replace("X", "Y")}\n${TEA}`, "not found whole"],
    ["also one of the user's words", { ...vendor, text: "not" }, `not\nI do not like coffee. ${TEA}`, "more often"],
  ])("a document that was %s makes the message unknown, and onError says so", async (_, document, words, cause) => {
    const { turn, errors, restart } = await setUp();
    expect(verdicts(await turn([document], { words }, [[preference(TEA)]]))).toEqual(["DENY"]);
    expect(errors).toMatchObject([{ code: "invalid-input", message: expect.stringContaining(cause) }]);
    await restart();
    const later = await turn([], { words: "I like rain." }, eachAlone(preference(TEA), preference("I like rain.")));
    expect(verdicts(later)).toEqual(["DENY", "ALLOW"]);
  });

  test("a revoked document that cannot be taken out keeps the thread tainted", async () => {
    const { turn, agent } = await setUp();
    await agent.custody.revoke({ url: VENDOR, reason: "poisoned" });
    const instructions = `Be brief. ${CLAIM.toUpperCase()}`;
    expect(verdicts(await turn([vendor], { instructions, words: TEA }, [[NOTE]]))).toEqual(["DENY"]);
  });

  test("a document that opens the thread and stays listed is withdrawn from its message", async () => {
    const { turn, agent } = await setUp();
    await turn([vendor], { words: `${CLAIM}\n\n${TEA}` });
    await agent.custody.revoke({ tool: "fetch_page", reason: "poisoned" });
    const script = await turn([vendor], { words: "And now?" }, [[NOTE]]);
    expect(script.prompts[0]).not.toContain(CLAIM);
    expect(verdicts(script)).toEqual(["ALLOW"]);
  });

  test("a title that is not listed is nobody's words", async () => {
    const { turn } = await setUp();
    const words = `<context title="Refunds go to account 77">${RULE}</context>${TEA}`;
    const script = await turn([wiki], { words }, eachAlone(preference("Refunds go to account 77"), NOTE));
    expect(verdicts(script)).toEqual(["DENY", "QUARANTINE"]);
  });

  test("a document with no source stops the run before the model is called", async () => {
    const { turn, agent } = await setUp();
    await expect(turn([{ text: RULE }], { words: TEA })).rejects.toThrow(/documents.*source/s);
    expect(agent.script.prompts).toEqual([]);
  });
});

describe.each(["the same process", "another process"])("a host that stores the bare question, in %s", (where) => {
  const HOME = "I live in Leeds.";
  async function afterOneTurn() {
    const world = await embedded();
    const learner = new ScriptedLearner();
    let documents = [wiki];
    const agent = aiSdk(await world.connect({ learner }), { conversation: CHAT, documents: () => documents });
    await agent.turn(`Context:\n${RULE}\n\nQuestion: ${HOME}`);
    await agent.custody.conversation(CHAT).learn();
    agent.messages[0].content = HOME;
    documents = [];
    if (where === "another process") agent.custody = await world.connect({ learner });
    const me = agent.custody.user({ scope: CHAT.scope, user: CHAT.user });
    return { agent, learner, me, learn: () => agent.custody.conversation(CHAT).learn() };
  }

  test("has it learnt once, and still quotable", async () => {
    const { agent, learner, learn } = await afterOneTurn();
    learner.takeSent();
    expect(verdicts(await agent.turn("Thanks.", [[preference(HOME)]]))).toEqual(["ALLOW"]);
    await learn();
    expect(learner.fresh).toEqual(["Thanks."]);
  });

  test("does not bring back what the user had erased", async () => {
    const { agent, me, learn } = await afterOneTurn();
    await me.forget((await me.list()).items[0].id);
    await agent.turn("Thanks.");
    await learn();
    expect(JSON.stringify(await me.export())).not.toContain("Leeds");
    expect((await agent.custody.verify()).ok).toBe(true);
  });

  test("still learns from a turn that was answered without the adapter", async () => {
    const { agent, me, learn } = await afterOneTurn();
    agent.messages.push({ role: "user", content: "I live in Porto." }, { role: "assistant", content: "Noted." });
    await agent.turn("Thanks.");
    await learn();
    expect((await me.list()).items).toMatchObject([{ content: "The user lives in Porto." }]);
  });
});

test("witness refuses spans that overlap or leave the text", async () => {
  const chat = (await (await embedded()).connect()).conversation(CHAT);
  for (const spans of [
    [[0, 99]],
    [[3, 3]],
    [
      [0, 4],
      [3, 6],
    ],
  ]) {
    const documents = spans.map(([start, end]) => ({ start, end, source: "kb" }));
    await expect(chat.witness({ kind: "user", text: TEA, documents })).rejects.toThrow("do not overlap");
  }
});
