import "./version.js";
import { type EmbeddingModel, embedMany } from "ai";
import type { Embedder } from "../../api/embeddings.js";
import { CustodyError } from "../../core/errors.js";
import { describeStatus } from "../../sdk/openai-api.js";
import { httpStatusOf } from "./errors.js";

export interface ModelEmbedderOptions extends Pick<Embedder, "timeout" | "minSimilarity"> {
  /** Default: the model's provider and id, and any `providerOptions`. */
  name?: string;
  /** As `embedMany` takes them, such as `{ openai: { dimensions: 512 } }`. */
  providerOptions?: Parameters<typeof embedMany>[0]["providerOptions"];
}

const isEmbeddingModel = (value: unknown): value is EmbeddingModel =>
  typeof value === "string" || (value instanceof Object && "doEmbed" in value);

/** An embedder over any embedding model of the AI SDK. */
export function modelEmbedder(model: EmbeddingModel, options: ModelEmbedderOptions = {}): Embedder {
  if (!isEmbeddingModel(model)) {
    const fix = 'such as openai.embedding("text-embedding-3-small")';
    throw new CustodyError("invalid-input", `modelEmbedder: give an embedding model of the AI SDK, ${fix}.`);
  }
  const { providerOptions, timeout, minSimilarity } = options;
  const id = typeof model === "string" ? model : `${model.provider}/${model.modelId}`;
  const { name = providerOptions ? `${id} ${JSON.stringify(providerOptions)}` : id } = options;
  return {
    name,
    timeout,
    minSimilarity,
    async embed(values, call) {
      try {
        // The backlog is retried anyway, and a recall is better off going by words than waiting.
        return (await embedMany({ model, values, providerOptions, maxRetries: 0, abortSignal: call?.signal }))
          .embeddings;
      } catch (cause) {
        const status = httpStatusOf(cause);
        throw status
          ? new CustodyError("embedder-failed", `The embedder ${name} ${describeStatus(status)}.`, { cause })
          : cause;
      }
    },
  };
}
