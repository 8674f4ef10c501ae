import type { Command } from "commander";
import { EMBEDDING_LIMITS, type Embedder, type EmbeddingProgress, type EmbeddingStatus } from "../api/embeddings.js";
import { CustodyError } from "../core/errors.js";
import { defaultExportOf } from "../sdk/host-module.js";
import { count, figure } from "./format.js";
import { spanUpTo } from "./options.js";
import { inline, warn } from "./terminal.js";

export interface EmbedderFlags {
  embedder?: string;
  embedderModel?: string;
  embedderTimeout?: number;
}

/** Milliseconds between two lines of progress. */
const PRINT_EVERY = 2000;

const timeout = spanUpTo(EMBEDDING_LIMITS.batchTimeout, "two minutes, such as 5s");

export const withEmbedder = (command: Command): Command =>
  command
    .option(
      "--embedder <local|url|file>",
      "recall by meaning with a local model, an OpenAI-compatible API whose key is in $CUSTODY_EMBEDDER_KEY, or a module's model",
    )
    .option("--embedder-model <name>", "the model to ask that API for; for local, a Hugging Face name or a folder")
    .option(
      "--embedder-timeout <span>",
      "how long a recall waits for the model (default: 2s, or 5s for local)",
      timeout,
    );

const invalid = (message: string): CustodyError => new CustodyError("invalid-input", message);

async function embedderFromModule(file: string, timeout: number | undefined): Promise<Embedder> {
  const exported = await defaultExportOf(file, "embedder");
  const { isEmbedder } = await import("../engine/embeddings/checked-embedder.js");
  if (isEmbedder(exported)) {
    const { name, minSimilarity } = exported;
    const [embed, prepare] = [exported.embed.bind(exported), exported.prepare?.bind(exported)];
    return { name, embed, prepare, minSimilarity, timeout: timeout ?? exported.timeout };
  }
  if (typeof exported !== "string" && !(exported instanceof Object && "doEmbed" in exported))
    throw invalid(
      `--embedder: ${file} exports no AI SDK embedding model or embedder. ` +
        'End it with a line such as: export default openai.embedding("text-embedding-3-small");',
    );
  const { modelEmbedder } = await import("../integrations/ai-sdk/embedder.js");
  return modelEmbedder(exported as Parameters<typeof modelEmbedder>[0], { timeout });
}

export async function loadEmbedder(flags: EmbedderFlags): Promise<Embedder | undefined> {
  const { embedder, embedderModel: model, embedderTimeout: timeout } = flags;
  if (embedder === undefined && model === undefined && timeout === undefined) return undefined;
  if (embedder === "local")
    return (await import("../integrations/embeddings/local.js")).localEmbedder({ model, timeout });
  const isUrl = /^https?:\/\//i.test(embedder ?? "");
  if (embedder === undefined || isUrl !== (model !== undefined))
    throw invalid(
      "Give --embedder local, or --embedder with a URL and --embedder-model with a model's name, or --embedder alone with a module's file.",
    );
  if (model === undefined) return embedderFromModule(embedder, timeout);
  const { endpointEmbedder } = await import("../sdk/endpoint-embedder.js");
  return endpointEmbedder({ url: embedder, model, apiKey: process.env.CUSTODY_EMBEDDER_KEY, timeout });
}

/** For a command that does one thing, and had better wait for a download than do without. The store reports a failure. */
export async function preparedEmbedder(flags: EmbedderFlags): Promise<Embedder | undefined> {
  const embedder = await loadEmbedder(flags);
  await embedder?.prepare?.().catch(() => {});
  return embedder;
}

/** Prints to standard error, so that a command's own output stays as it is. */
export function embeddingPrinter(): (progress: EmbeddingProgress) => void {
  let printed = -Infinity;
  return ({ embedded, total }) => {
    if (embedded < total && performance.now() - printed < PRINT_EVERY) return;
    printed = performance.now();
    warn(`note: embedded ${figure(embedded)} of ${count(total, "memory", "memories")}.`);
  };
}

export const embeddingLine = ({ embedder, pending }: EmbeddingStatus): string =>
  `${inline(embedder)}, ${pending > 0 ? `${count(pending, "memory", "memories")} pending` : "none pending"}`;
