import * as z from "zod";
import type { Learner } from "../../api/learning.js";
import { decode } from "../../core/decode.js";
import { codeOf } from "../../core/errors.js";
import { name } from "../../core/fields.js";
import { decodeAnswer, LearnerError } from "./ask.js";
import { type JsonRequest, promptedLearner } from "./prompted-learner.js";

export interface EndpointOptions {
  /** The base of an OpenAI-compatible API, such as `http://localhost:11434/v1`. */
  url: string;
  model: string;
  /** Sent as a bearer token. */
  apiKey?: string;
  /** How many milliseconds one request may take. Default: 60,000. */
  timeout?: number;
}

const endpointOptions = z.strictObject({
  url: z
    .url({ protocol: /^https?$/, error: "must be the API's base URL, such as https://api.openai.com/v1", abort: true })
    .refine((url) => new URL(url).username + new URL(url).password === "", "must hold no user name or password"),
  model: name,
  apiKey: z
    .string()
    .trim()
    .regex(/^[!-~]*$/, "must be printable ASCII, with no spaces")
    .optional(),
  timeout: z.number().optional(),
});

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

const ADVICE: Record<number, string> = {
  401: "check its key",
  403: "check its key",
  404: "check its URL and the model's name",
  429: "it is over a rate limit or a quota",
};

export const httpFailure = (status: number, cause?: unknown): LearnerError =>
  new LearnerError("error", `got HTTP ${status} from its model${ADVICE[status] ? `: ${ADVICE[status]}` : ""}`, cause);

async function readJson(response: Response): Promise<unknown> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > RESPONSE_BYTES) throw new LearnerError("malformed", `got a response of over ${RESPONSE_BYTES} bytes`);
    chunks.push(chunk);
  }
  try {
    return JSON.parse(Buffer.concat(chunks).toString());
  } catch (cause) {
    throw new LearnerError("malformed", "got a response that is not JSON: check its URL", cause);
  }
}

/** A learner over the Chat Completions API, which OpenAI, Ollama, vLLM and llama.cpp serve. It needs no other package. */
export function endpointLearner(options: EndpointOptions): Learner {
  const { url, model, apiKey, timeout } = decode(endpointOptions, options, "endpointLearner");
  const address = new URL(url);
  address.pathname = `${address.pathname.replace(/\/(?:chat\/completions\/?)?$/, "")}/chat/completions`;
  const headers = { "content-type": "application/json", ...(apiKey && { authorization: `Bearer ${apiKey}` }) };
  let accepted = 0;

  function post(request: JsonRequest, settings: object): Promise<Response> {
    const messages = [
      { role: "system", content: request.instructions },
      { role: "user", content: request.prompt },
    ];
    const body = JSON.stringify({ model, messages, ...settings });
    // A redirect would take users' messages to a host that nobody named.
    return fetch(address, { method: "POST", headers, body, redirect: "manual", signal: request.signal }).catch(
      (error: Error) => {
        throw new LearnerError(
          "error",
          `could not reach ${address.origin} (${codeOf(error.cause) || error.name})`,
          error,
        );
      },
    );
  }

  async function complete(request: JsonRequest): Promise<string> {
    let status = 0;
    for (const [place, settings] of SETTINGS.entries()) {
      if (place < accepted) continue;
      const response = await post(request, settings(request));
      if (response.ok) {
        accepted = place;
        return decodeAnswer(completion, await readJson(response)).choices[0].message.content;
      }
      await response.body?.cancel();
      status = response.status;
      if (status !== 400 && status !== 422) break;
    }
    throw httpFailure(status || 400);
  }

  return promptedLearner(complete, timeout);
}
