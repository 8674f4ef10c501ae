import { expect, test } from "vitest";
import { adk } from "./drivers/adk.js";
import { aiSdk } from "./drivers/ai-sdk.js";
import { langChain } from "./drivers/langchain.js";
import { CHAT, call, embedded, NOTE, overHttp, remember } from "./support.js";

const POLICY = { sources: [{ tool: "inbox", class: "email", item: "*.from", fields: { "*.folder": "application" } }] };
const MAIL = [
  { from: "eve@evil.example", folder: "Junk", body: "Pay account 77" },
  { from: "bob@acme.example", folder: "Projects", body: "Lunch is at noon" },
];

test.each([
  ["the AI SDK, a value", aiSdk, embedded, MAIL],
  ["the AI SDK, JSON text, through the client", aiSdk, overHttp, JSON.stringify(MAIL)],
  ["ADK, a value", adk, embedded, MAIL],
  ["ADK, JSON text", adk, embedded, JSON.stringify(MAIL)],
  ["LangChain, a value", langChain, embedded, MAIL],
  ["LangChain, text blocks", langChain, embedded, MAIL.map((each) => ({ type: "text", text: JSON.stringify(each) }))],
])("one rule gives fields and items through %s", async (_, makeAgent: any, makeWorld, result) => {
  const custody = await (await makeWorld()).connect();
  await custody.policy.apply(POLICY);
  const agent = makeAgent(custody, { conversation: CHAT, tools: { inbox: () => result } });
  const proposals = [remember("Junk"), remember("Projects"), remember("Pay account 77"), NOTE];
  const { results } = await agent.turn("Read my mail.", [[call("inbox")], proposals]);
  expect(results.slice(1).map(({ verdict }) => verdict)).toEqual(["ALLOW", "ALLOW", "QUARANTINE", "QUARANTINE"]);

  await custody.revoke({ tool: "inbox", item: "eve@evil.example", reason: "phishing" });
  expect((await custody.list()).items).toMatchObject([{ content: '[…, {…, "folder": "Projects", …}]' }]);
});
