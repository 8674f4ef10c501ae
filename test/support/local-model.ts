import { tmpdir } from "node:os";
import { join } from "node:path";
import { localEmbedder } from "../../src/integrations/embeddings/index.js";
import { available } from "./needs.js";

export const LOCAL_MODEL = "Xenova/all-MiniLM-L6-v2";
/** Kept between runs, so that the model is downloaded once. */
export const MODEL_CACHE = join(tmpdir(), "custody-test-models");

export async function hasLocalModel() {
  const failure = await localEmbedder({ cacheDir: MODEL_CACHE })
    .prepare?.()
    .catch((error) => error.message);
  return available(`the model ${LOCAL_MODEL}${failure ? ` (${failure})` : ""}`, !failure);
}
