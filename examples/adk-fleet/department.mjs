import { FunctionTool, InMemorySessionService, LlmAgent, Runner, setLogger } from "@google/adk";
import { CustodyPlugin } from "agent-custody/adk";
import { ScriptedModel } from "./scripted-model.mjs";

setLogger(null);

/** One department's agent. The function returned runs a new session, in which the model makes the given calls. */
export function department(custody, name, { reads = [], tools = {} }) {
  // For a real model, use "gemini-2.5-flash" here and set GEMINI_API_KEY.
  const model = new ScriptedModel();
  const agent = new LlmAgent({
    name,
    model,
    instruction: `You work in ${name}. Remember what your colleagues will need.`,
    tools: Object.entries(tools).map(([tool, execute]) => new FunctionTool({ name: tool, description: tool, execute })),
  });
  const plugin = new CustodyPlugin(custody, { conversation: { scope: `acme/${name}`, reads, shared: true } });
  const runner = new Runner({ appName: name, agent, sessionService: new InMemorySessionService(), plugins: [plugin] });

  return async function ask(text, calls) {
    model.calls = [...calls];
    for await (const event of runner.runEphemeral({ userId: "staff", newMessage: { parts: [{ text }] } })) {
      if (event.errorMessage) throw new Error(event.errorMessage);
    }
  };
}
