import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { openCustody } from "agent-custody";
import { modelLearner } from "agent-custody/ai-sdk";
import { Assistant } from "./assistant.mjs";
import { serve } from "./server.mjs";

const OPTIONS = {
  url: { type: "string" },
  model: { type: "string" },
  port: { type: "string", default: "3000" },
  store: { type: "string", default: ".custody-assistant" },
};

async function chooseModel({ url, model: name }) {
  if (!url && !name) return import("./scripted.mjs");
  if (!name || !/^https?:\/\//.test(url ?? ""))
    throw new Error("Give both --url and --model, such as: --url http://localhost:11434/v1 --model qwen3:8b");
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  const provider = createOpenAICompatible({
    name: "endpoint",
    baseURL: url,
    apiKey: process.env.ASSISTANT_API_KEY,
    // Without it the provider does not send the learner's JSON schema.
    supportsStructuredOutputs: true,
  });
  const model = provider(name);
  return { model, learner: modelLearner(model) };
}

async function main() {
  const { values } = parseArgs({ options: OPTIONS });
  const port = Number(values.port);
  if (!/^\d+$/.test(values.port) || port > 65_535) throw new Error("--port must be a number from 0 to 65535.");
  const { model, learner } = await chooseModel(values);
  const policy = fileURLToPath(new URL("custody.yaml", import.meta.url));
  const custody = await openCustody({ store: values.store, policy, learner });

  // Your own application takes the user from its sign-in, and never from a form.
  const assistant = new Assistant(custody, model, { scope: "assistant", user: "me" });
  const server = await serve(assistant, port);
  console.log(`Open http://127.0.0.1:${server.address().port} in a browser. Ctrl-C stops the assistant.`);

  // The sweep retries what the learner failed on, and removes the text of old messages.
  const sweep = () => custody.sweep().catch(console.error);
  sweep();
  const sweeps = setInterval(sweep, 60_000);

  async function stop() {
    clearInterval(sweeps);
    server.close().closeAllConnections();
    await custody.close();
    process.exit();
  }
  process.once("SIGINT", stop).once("SIGTERM", stop);
}

main().catch((error) => {
  console.error(error.message);
  process.exit(1);
});
