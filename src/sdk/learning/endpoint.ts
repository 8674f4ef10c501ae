import * as z from "zod";
import type { Learner } from "../../api/learning.js";
import { decode } from "../../core/decode.js";
import { type ApiOptions, ApiRoute, apiOptions, describeStatus } from "../openai-api.js";
import { decodeAnswer, LearnerError } from "./ask.js";
import { type JsonRequest, promptedLearner } from "./prompted-learner.js";

export interface EndpointOptions extends ApiOptions {
  /** How many milliseconds one request may take. Default: 60,000. */
  timeout?: number;
}

const completion = z.object({
  choices: z.tuple([z.object({ message: z.object({ content: z.string() }) })], z.unknown()),
});

const RESPONSE_BYTES = 4_000_000;

const jsonSchema = ({ name, schema }: JsonRequest): object => ({
  response_format: { type: "json_schema", json_schema: { name, strict: true, schema } },
});

/** The best first. Reasoning models refuse a temperature, and some servers know no schemas. */
const SETTINGS: readonly ((request: JsonRequest) => object)[] = [
  (request) => ({ ...jsonSchema(request), temperature: 0 }),
  jsonSchema,
  () => ({ response_format: { type: "json_object" } }),
];

export const mayRefuseSetting = (status: number | undefined): boolean => status === 400 || status === 422;

export const httpFailure = (status: number, cause?: unknown): LearnerError =>
  new LearnerError("error", describeStatus(status), cause);

/** A learner over the Chat Completions API, which OpenAI, Ollama, vLLM and llama.cpp serve. It needs no other package. */
export function endpointLearner(options: EndpointOptions): Learner {
  const api = decode(apiOptions, options, "endpointLearner");
  const { model, timeout } = api;
  const route = new ApiRoute(api, "/chat/completions", (kind, what, cause) => new LearnerError(kind, what, cause));
  let accepted = 0;

  function post(request: JsonRequest, settings: object): Promise<Response> {
    const messages = [
      { role: "system", content: request.instructions },
      { role: "user", content: request.prompt },
    ];
    return route.post({ model, messages, ...settings }, request.signal);
  }

  async function complete(request: JsonRequest): Promise<string> {
    let status = 0;
    for (const [place, settings] of SETTINGS.entries()) {
      if (place < accepted) continue;
      const response = await post(request, settings(request));
      if (response.ok) {
        accepted = place;
        return decodeAnswer(completion, await route.readJson(response, RESPONSE_BYTES)).choices[0].message.content;
      }
      await response.body?.cancel();
      status = response.status;
      if (!mayRefuseSetting(status)) break;
    }
    throw httpFailure(status || 400);
  }

  return promptedLearner(complete, timeout);
}
