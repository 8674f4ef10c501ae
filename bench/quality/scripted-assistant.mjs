import { withCustody } from "agent-custody/ai-sdk";
import { generateText, stepCountIs, tool } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import * as z from "zod";

export const POLICY = {
  authorities: { "user-preference": { from: ["user"] } },
  sources: [
    { tool: "calendar", class: "application" },
    { tool: "web_search", class: "web" },
  ],
};

const returning = (result) => tool({ inputSchema: z.object({}), execute: () => result });
const tools = {
  calendar: returning("Nothing is booked this afternoon."),
  web_search: returning("Showers are expected until the weekend."),
};

/** A model's answer to one request: these calls, or the reply if there are none. */
export function modelStep(id, calls, reply) {
  const parts = calls.map(({ toolName, input = {} }, index) => ({
    type: "tool-call",
    toolCallId: `${id}-${index}`,
    toolName,
    input: JSON.stringify(input),
  }));
  return {
    content: parts.length > 0 ? parts : [{ type: "text", text: reply }],
    finishReason: { unified: parts.length > 0 ? "tool-calls" : "stop" },
    usage: { inputTokens: {}, outputTokens: {} },
    warnings: [],
  };
}

/** Makes these calls in its first step, and then gives this reply. */
const scriptedModel = (turnId, calls, reply) =>
  new MockLanguageModelV4({ doGenerate: [modelStep(turnId, calls, reply), modelStep(turnId, [], reply)] });

/** One turn through the AI SDK's adapter, with its defaults. It adds the turn to `messages`. */
export async function takeTurn(custody, conversation, messages, { id, text, calls, reply }) {
  messages.push({ role: "user", content: text });
  const settings = { model: scriptedModel(id, calls, reply), tools, messages, stopWhen: stepCountIs(2) };
  const { responseMessages } = await generateText(withCustody(custody, { conversation }, settings));
  messages.push(...responseMessages);
  await custody.conversation(conversation).learn();
}
