import "./version.js";
import { generateText, jsonSchema, type LanguageModel, NoObjectGeneratedError, Output } from "ai";
import type { Learner } from "../../api/learning.js";
import { httpFailure, mayRefuseSetting } from "../../sdk/learning/endpoint.js";
import { type JsonRequest, promptedLearner } from "../../sdk/learning/prompted-learner.js";
import { httpStatusOf } from "./errors.js";

export interface ModelLearnerOptions {
  /** How many milliseconds one call may take. Default: 60,000. */
  timeout?: number;
}

/** A learner over any language model of the AI SDK. Give it the plain model, not one from `withCustody`. */
export function modelLearner(model: LanguageModel, { timeout }: ModelLearnerOptions = {}): Learner {
  let takesTemperature = true;

  async function generate(request: JsonRequest, temperature: number | undefined): Promise<string> {
    const { name, instructions, prompt, schema, signal } = request;
    const output = Output.object({ name, schema: jsonSchema(schema) });
    try {
      const { text, warnings } = await generateText({
        model,
        system: instructions,
        prompt,
        output,
        temperature,
        abortSignal: signal,
      });
      // The SDK would log this at every call.
      if (warnings?.some((warning) => warning.type === "unsupported" && warning.feature === "temperature"))
        takesTemperature = false;
      return text;
    } catch (error) {
      // Our own decoding takes JSON in a fence, and says what is wrong with anything else.
      if (NoObjectGeneratedError.isInstance(error)) return error.text ?? "";
      const status = httpStatusOf(error);
      if (temperature === undefined || !mayRefuseSetting(status)) throw status ? httpFailure(status, error) : error;
      const text = await generate(request, undefined);
      takesTemperature = false;
      return text;
    }
  }

  // Copying words calls for no randomness. Reasoning models take no temperature, though.
  return promptedLearner((request) => generate(request, takesTemperature ? 0 : undefined), timeout);
}
