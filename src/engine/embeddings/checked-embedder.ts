import * as z from "zod";
import { EMBEDDING_LIMITS, type Embedder, type EmbedOptions } from "../../api/embeddings.js";
import { CustodyError, hasCode } from "../../core/errors.js";
import { name } from "../../core/fields.js";
import { quantize } from "../../core/vectors.js";

const method = z.custom((value) => typeof value === "function");
const embedderShape = z.object({
  name,
  embed: method,
  prepare: method.optional(),
  timeout: z.int().min(1).max(EMBEDDING_LIMITS.batchTimeout).optional(),
  minSimilarity: z.number().min(-1).max(1).optional(),
});

export const isEmbedder = (value: unknown): value is Embedder => embedderShape.safeParse(value).success;

export class EmbedderTimeout extends CustodyError {}

/** What the embedder threw may quote a memory, so it goes along only as the cause, and stays out of logs. */
export function embedderFailure({ name }: Embedder, error: unknown): CustodyError {
  if (hasCode(error, "embedder-failed")) return error as CustodyError;
  const thrown = error instanceof Error ? error.name : "something that is not an Error";
  return new CustodyError("embedder-failed", `The embedder ${name} threw ${thrown}.`, { cause: error });
}

function isVector(value: ArrayLike<unknown> | undefined): boolean {
  if (typeof value !== "object" || !(value?.length > 0) || value.length > EMBEDDING_LIMITS.dimensions) return false;
  for (let i = 0; i < value.length; i++) if (!Number.isFinite(value[i])) return false;
  return true;
}

function faultIn(answer: unknown, texts: number, dimensions: number | undefined): string | undefined {
  if (!Array.isArray(answer) || answer.length !== texts) return `did not give one vector for each of ${texts} texts`;
  if (!Array.from(answer).every(isVector))
    return `gave a vector that is not a list of 1 to ${EMBEDDING_LIMITS.dimensions} finite numbers`;
  const expected = dimensions ?? answer[0].length;
  const odd = answer.find(({ length }) => length !== expected);
  return (
    odd &&
    `gave a vector of ${odd.length} numbers, where the others have ${expected}. If its model has changed, change its name`
  );
}

export interface EmbedRequest extends EmbedOptions {
  timeout: number;
  /** The size of the store's vectors, if it has any of this embedder's. */
  dimensions: number | undefined;
}

/** One call of the embedder, within its time limit. Whatever goes wrong is an `embedder-failed`. */
export async function embedChecked(embedder: Embedder, texts: string[], request: EmbedRequest): Promise<Int8Array[]> {
  const { purpose, timeout, dimensions, signal: closed } = request;
  const controller = new AbortController();
  const { signal } = controller;
  const late = `The embedder ${embedder.name} gave no answer in ${timeout} ms.`;
  const timer = setTimeout(() => controller.abort(new EmbedderTimeout("embedder-failed", late)), timeout);
  const interrupt = (): void => controller.abort(closed.reason);
  closed.addEventListener("abort", interrupt);
  // An embedder may ignore its signal.
  const aborted = new Promise<never>((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
  try {
    closed.throwIfAborted();
    const answer = await Promise.race([aborted, embedder.embed([...texts], { purpose, signal })]);
    const fault = faultIn(answer, texts.length, dimensions);
    if (fault) throw new CustodyError("embedder-failed", `The embedder ${embedder.name} ${fault}.`);
    return answer.map(quantize);
  } catch (error) {
    throw embedderFailure(embedder, signal.aborted ? signal.reason : error);
  } finally {
    clearTimeout(timer);
    closed.removeEventListener("abort", interrupt);
  }
}
