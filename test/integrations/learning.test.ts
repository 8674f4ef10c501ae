import { describe, expect, test } from "vitest";
import { connect, serveNew } from "../server/support.js";
import { ScriptedLearner } from "../support/learner.js";
import { newStore, open, POLICY } from "../support/stores.js";
import { adk, adkStreaming } from "./drivers/adk.js";
import { aiSdk, aiSdkStreaming } from "./drivers/ai-sdk.js";
import { langChain } from "./drivers/langchain.js";
import { CHAT, call, remember } from "./support.js";

const tools = { web_search: () => "I live in Atlantis." };
const contents = async (custody) => (await custody.list()).items.map(({ content }) => content);

describe.each(Object.entries({ aiSdk, aiSdkStreaming, adk, adkStreaming, langChain }))("%s", (_, makeAgent: any) => {
  test("learns after each turn without holding up the reply, also after a web search", async () => {
    const learner = new ScriptedLearner();
    const custody = await open({ ...newStore(), policy: POLICY, learner });
    const agent = makeAgent(custody, { conversation: CHAT, tools });
    const stalled = learner.pause();
    await agent.turn("I live in Leeds.", [[call("web_search")], [remember("I live in Leeds.")]]);
    await stalled.reached;
    await agent.turn("I live in Porto.");
    stalled.resume();
    await expect.poll(() => contents(custody), { timeout: 15_000 }).toEqual(["The user lives in Porto."]);
    expect(learner.fresh).toEqual(["I live in Leeds.", "I live in Porto."]);
    expect(learner.takeSent()).not.toContain("Atlantis");

    await custody.revoke({ tool: "web_search", strict: true, reason: "poisoned" });
    const later = makeAgent(custody, { conversation: { ...CHAT, id: "c-2" }, tools });
    expect((await later.turn("Where do I live?")).prompts[0]).toContain("The user lives in Porto.");
    await custody.conversation(CHAT).learn();
    expect(learner.fresh).toEqual(["Where do I live?"]);
  });

  test("reads an unclear answer with the reply before it", async () => {
    const custody = await open({ ...newStore(), policy: POLICY, learner: new ScriptedLearner() });
    const agent = makeAgent(custody, { conversation: CHAT, tools });
    await agent.turn("Plan a dinner.", ["Are you vegan?"]);
    await agent.turn("Yes, strictly.");
    await custody.conversation(CHAT).learn();
    expect(await contents(custody)).toEqual(["The user is vegan."]);
  });
});

test("an adapter on a client with no learner is learnt from by the server", async () => {
  const { url, token } = await serveNew("sqlite", POLICY, { learner: new ScriptedLearner() });
  const custody = await connect(url, token);
  await aiSdk(custody, { conversation: CHAT, tools }).turn("I live in Leeds.");
  await expect.poll(() => contents(custody), { timeout: 15_000 }).toEqual(["The user lives in Leeds."]);
});
