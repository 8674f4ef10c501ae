import { BaseLlm } from "@google/adk";

/** Stands in for Gemini: it makes the calls that it is given, one a step, and then ends its turn. */
export class ScriptedModel extends BaseLlm {
  calls = [];

  constructor() {
    super({ model: "scripted" });
  }

  async *generateContentAsync() {
    const functionCall = this.calls.shift();
    yield { content: { role: "model", parts: [functionCall ? { functionCall } : { text: "Done." }] } };
  }

  connect() {
    throw new Error("The scripted model has no live connection.");
  }
}
