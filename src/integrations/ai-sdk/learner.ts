import { generateText, jsonSchema, type LanguageModel, NoObjectGeneratedError, Output } from "ai";
import type { Learner } from "../../api/learning.js";
import { httpFailure } from "../../sdk/learning/endpoint.js";
import { type JsonRequest, promptedLearner } from "../../sdk/learning/prompted-learner.js";
import { httpStatusOf } from "./errors.js";

export interface ModelLearnerOptions {
  /** How many milliseconds one call may take. Default: 60,000. */
  timeout?: number;
}

/** A learner over any language model of the AI SDK. Give it the plain model, not one from `withCustody`. */
export function modelLearner(model: LanguageModel, { timeout }: ModelLearnerOptions = {}): Learner {
  async function complete({ name, instructions, prompt, schema, signal }: JsonRequest): Promise<string> {
    try {
      const output = Output.object({ name, schema: jsonSchema(schema) });
      return (await generateText({ model, system: instructions, prompt, output, abortSignal: signal })).text;
    } catch (error) {
      // Our own decoding takes JSON in a fence, and says what is wrong with anything else.
      if (NoObjectGeneratedError.isInstance(error)) return error.text ?? "";
      const status = httpStatusOf(error);
      throw status ? httpFailure(status, error) : error;
    }
  }
  return promptedLearner(complete, timeout);
}
