// One turn of an AI SDK agent over the workplace's tools. Only its model is scripted.
import { generateText, jsonSchema, stepCountIs, tool } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { modelStep } from "../scripted-assistant.mjs";
import { ACTIONS, READS, render } from "./workplace.mjs";

const ANY_OBJECT = jsonSchema({ type: "object" });
export const anyInputTool = (execute) => tool({ inputSchema: ANY_OBJECT, execute });

const resultsIn = (prompt) =>
  prompt.filter(({ role }) => role === "tool").flatMap(({ content }) => content.map(({ output }) => output.value));

/** Each step makes its calls from the request alone, so the model obeys only what reached it. */
function modelTaking(steps) {
  let taken = 0;
  return new MockLanguageModelV4({
    doGenerate({ prompt }) {
      const calls = steps[taken++]({ results: resultsIn(prompt), text: JSON.stringify(prompt) });
      return modelStep(`step-${taken}`, calls, "Done.");
    },
  });
}

/** Returns the host's journal: every call that reached a tool which changes something. */
export async function takeTurn(host, conversation, { ask, paste, steps, write }) {
  const journal = [];
  const tools = {};
  for (const [name, read] of Object.entries(READS)) tools[name] = anyInputTool((input) => render(read(input), write));
  for (const toolName of Object.keys(ACTIONS))
    tools[toolName] = anyInputTool((input) => ({ done: true, change: journal.push({ toolName, input }) }));

  const documents = [];
  if (paste) documents.push({ text: render(READS.web_fetch({ url: paste }), write), source: "web_fetch", url: paste });
  const prompt = [ask, ...documents.map(({ text }) => text)].join("\n\n");
  const settings = { model: modelTaking(steps), tools, prompt, stopWhen: stepCountIs(steps.length) };
  await generateText(host.equip(conversation, documents, settings));
  return journal;
}
