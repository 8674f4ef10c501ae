import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import type { FeatureExtractionPipeline } from "@huggingface/transformers";
import * as z from "zod";
import type { Embedder } from "../../api/embeddings.js";
import { decode } from "../../core/decode.js";
import { CustodyError, codeOf, messageOf } from "../../core/errors.js";
import { name } from "../../core/fields.js";
import { checkPeerVersion } from "../../platform/peer-version.js";

export interface DownloadProgress {
  model: string;
  /** In bytes, as is `total`. */
  loaded: number;
  total: number;
}

export interface LocalEmbedderOptions extends Pick<Embedder, "timeout" | "minSimilarity"> {
  /** A model with ONNX weights: its name on Hugging Face, or its folder. Default: `Xenova/all-MiniLM-L6-v2`. */
  model?: string;
  /** Where downloads are kept. Default: `agent-custody/models` in `$XDG_CACHE_HOME`, or in `~/.cache`. */
  cacheDir?: string;
  /** Which of the model's weights to use. Default: `fp32`. */
  dtype?: "fp32" | "fp16" | "q8" | "q4";
  /** As the model's card says. Default: `mean`. */
  pooling?: "mean" | "cls" | "last_token";
  /** What the model wants before each text, as E5 wants `query: ` and `passage: `. */
  prefixes?: { query?: string; memory?: string };
  /** Default: a line on standard error every few seconds. */
  onProgress?: (progress: DownloadProgress) => void;
}

const localOptions = z.strictObject({
  model: name.default("Xenova/all-MiniLM-L6-v2"),
  cacheDir: z.string().min(1).optional(),
  dtype: z.enum(["fp32", "fp16", "q8", "q4"]).default("fp32"),
  pooling: z.enum(["mean", "cls", "last_token"]).default("mean"),
  prefixes: z.strictObject({ query: z.string().optional(), memory: z.string().optional() }).default({}),
  onProgress: z
    .custom<LocalEmbedderOptions["onProgress"]>((value) => typeof value === "function", "must be a function")
    .optional(),
  timeout: z.number().default(5000),
  minSimilarity: z.number().optional(),
});

type Settings = z.output<typeof localOptions>;
type Extract = (text: string) => Promise<ArrayLike<number>>;

const PEER = "@huggingface/transformers";
const PRINT_EVERY = 2000;

/** It says nothing at first, so that a model that is on disk loads in silence. */
function progressPrinter(): (progress: DownloadProgress) => void {
  let printed = performance.now();
  return ({ model, loaded, total }) => {
    if (performance.now() - printed < PRINT_EVERY) return;
    printed = performance.now();
    process.stderr.write(`Fetching ${model}: ${Math.round(loaded / 1e6)} of ${Math.round(total / 1e6)} MB\n`);
  };
}

const isFolder = (model: string): boolean => existsSync(join(model, "config.json"));

const defaultCacheDir = (): string =>
  join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "agent-custody", "models");

async function load({ model, cacheDir = defaultCacheDir(), dtype, pooling, onProgress }: Settings): Promise<Extract> {
  const { pipeline, env } = await import("@huggingface/transformers").catch((cause: unknown) => {
    if (codeOf(cause) !== "ERR_MODULE_NOT_FOUND") throw cause;
    const fix = `Install it with: npm install --ignore-scripts ${PEER}`;
    throw new CustodyError("embedder-failed", `localEmbedder needs the package ${PEER}. ${fix}`, { cause });
  });
  checkPeerVersion("localEmbedder", PEER, env.version, { from: "4.0", upTo: 4 });
  const report = onProgress ?? progressPrinter();
  const open = (from: string): Promise<FeatureExtractionPipeline> =>
    pipeline("feature-extraction", from, {
      dtype,
      cache_dir: cacheDir,
      local_files_only: isFolder(from),
      progress_callback: (event) => {
        if (event.status === "progress_total") report({ model, loaded: event.loaded, total: event.total });
      },
    });
  // By its name, even a cached model is looked up on the hub, which fails offline. A download may be incomplete.
  const cached = resolve(cacheDir, model);
  const isCached = !isFolder(model) && isFolder(cached);
  const extractor = await (isCached ? open(cached).catch(() => open(model)) : open(model));
  return async (text) => (await extractor(text, { pooling })).data as Float32Array;
}

function loadFailure(model: string, cause: unknown): CustodyError {
  if (cause instanceof CustodyError) return cause;
  const fix = "Give the name of a model on Hugging Face that has ONNX weights, or a folder that holds one.";
  return new CustodyError("embedder-failed", `The model ${model} could not be loaded: ${messageOf(cause)} ${fix}`, {
    cause,
  });
}

/** Runs a small model in this process, so that no text leaves it. The model is downloaded once. */
export function localEmbedder(options: LocalEmbedderOptions = {}): Embedder {
  const given = decode(localOptions, options, "localEmbedder");
  // A folder has one name however it is spelt, or each spelling would embed everything again.
  const settings = { ...given, model: isFolder(given.model) ? resolve(given.model) : given.model };
  const { model, dtype, pooling, prefixes, timeout, minSimilarity } = settings;
  const variant = [dtype !== "fp32" && dtype, pooling !== "mean" && pooling, prefixes.query, prefixes.memory];
  let loading: Promise<Extract> | undefined;
  const loaded = (): Promise<Extract> =>
    (loading ??= load(settings).catch((cause: unknown) => {
      loading = undefined;
      throw loadFailure(model, cause);
    }));
  return {
    name: [model, ...variant].filter(Boolean).join(" ").trim(),
    timeout,
    minSimilarity,
    prepare: async () => void (await loaded()),
    async embed(texts, call) {
      const extract = await loaded();
      const prefix = prefixes[call?.purpose ?? "memory"] ?? "";
      const vectors: ArrayLike<number>[] = [];
      // One at a time, because the model holds the event loop while it runs. It also spares the padding.
      for (const text of texts) {
        call?.signal.throwIfAborted();
        vectors.push(await extract(prefix + text));
        await yieldToEventLoop();
      }
      return vectors;
    },
  };
}
