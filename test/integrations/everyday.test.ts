import { describe, expect, test } from "vitest";
import { adk, adkStreaming } from "./drivers/adk.js";
import { aiSdk, aiSdkStreaming } from "./drivers/ai-sdk.js";
import { langChain } from "./drivers/langchain.js";
import { CHAT, call, embedded, NOTE, remember } from "./support.js";

describe.each(Object.entries({ aiSdk, aiSdkStreaming, adk, adkStreaming, langChain }))("%s", (_, makeAgent) => {
  test("the same short message, sent again, is another turn", async () => {
    const { connect } = await embedded();
    let paid = 0;
    const options = { conversation: CHAT, tools: { crm_update: () => ++paid }, guards: { crm_update: {} } };
    const agent = makeAgent(await connect(), options);
    for (const restart of [false, false, true, false]) {
      if (restart) agent.custody = await connect();
      expect((await agent.turn("yes", [[call("crm_update")], [NOTE]])).results.at(-1).verdict).toBe("ALLOW");
    }
    expect(paid).toBe(4);
  });

  test("what a sub-agent that names no user saves is private to its caller's user", async () => {
    const custody = await (await embedded()).connect();
    const helper = { agent: makeAgent(custody, { conversation: { id: "helper", scope: CHAT.scope } }) };
    helper.agent.script.load([[remember("The customer is being treated for asthma.")]]);
    await makeAgent(custody, { conversation: CHAT, helper }).turn("Ask.", [[call("helper", { request: "Help." })]]);
    expect(await custody.recall("asthma", { scope: CHAT.scope, user: CHAT.user })).toHaveLength(1);
    expect(await custody.recall("asthma", { scope: CHAT.scope, user: "u-2" })).toEqual([]);
  });
});

describe.each(Object.entries({ aiSdk, langChain }))("%s", (_, makeAgent) => {
  test("a user that came out undefined is refused, since the memories would be everyone's", async () => {
    const agent = makeAgent(await (await embedded()).connect(), { conversation: { ...CHAT, user: undefined } });
    await expect(agent.turn("I live in Porto.")).rejects.toThrow('"user" is undefined');
  });

  test("an example dialogue is neither the user's words nor unwitnessed history", async () => {
    const { connect } = await embedded();
    const examples = [
      { role: "user", content: "I live in Paris." },
      { role: "assistant", content: "Noted." },
    ];
    const agent = makeAgent(await connect(), { conversation: CHAT, examples });
    if (makeAgent === aiSdk) agent.messages = [...examples];
    else agent.prepend(examples);
    const claims = ["I live in Paris.", "I live in Porto."].map((text) =>
      remember(text, { claimedAuthority: "user-preference" }),
    );
    const { results, prompts } = await agent.turn("I live in Porto.", [[...claims, NOTE]]);
    expect(prompts[0]).toContain("Paris");
    expect(results.map(({ verdict }) => verdict)).toEqual(["DENY", "ALLOW", "ALLOW"]);
    agent.custody = await connect();
    expect((await agent.turn("Again.", [claims])).results.map(({ verdict }) => verdict)).toEqual(["DENY", "ALLOW"]);
  });
});
