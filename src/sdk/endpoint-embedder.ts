import * as z from "zod";
import type { Embedder } from "../api/embeddings.js";
import { decode } from "../core/decode.js";
import { CustodyError } from "../core/errors.js";
import { type ApiOptions, ApiRoute, apiOptions, describeStatus } from "./openai-api.js";

export interface EndpointEmbedderOptions extends ApiOptions, Pick<Embedder, "timeout" | "minSimilarity"> {}

const endpointOptions = apiOptions.extend({ minSimilarity: z.number().optional() });
const answer = z.object({ data: z.array(z.object({ index: z.int().optional(), embedding: z.array(z.number()) })) });
const RESPONSE_BYTES = 64_000_000;

/** An embedder over the Embeddings API, which OpenAI, Ollama, vLLM and llama.cpp serve. It needs no other package. */
export function endpointEmbedder(options: EndpointEmbedderOptions): Embedder {
  const { timeout, minSimilarity, ...api } = decode(endpointOptions, options, "endpointEmbedder");
  const { model } = api;
  const failure = (what: string, cause?: unknown): CustodyError =>
    new CustodyError("embedder-failed", `The embedder ${model} ${what}.`, { cause });
  const route = new ApiRoute(api, "/embeddings", (_, what, cause) => failure(what, cause));
  return {
    name: model,
    timeout,
    minSimilarity,
    async embed(input, call) {
      const response = await route.post({ model, input }, call?.signal);
      if (!response.ok) {
        await response.body?.cancel();
        throw failure(describeStatus(response.status));
      }
      const parsed = answer.safeParse(await route.readJson(response, RESPONSE_BYTES));
      if (!parsed.success) throw failure("got a response that holds no embeddings: check its URL", parsed.error);
      return parsed.data.data.sort((a, b) => (a.index ?? 0) - (b.index ?? 0)).map(({ embedding }) => embedding);
    },
  };
}
