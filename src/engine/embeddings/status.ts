import type { EmbeddingStatus } from "../../api/embeddings.js";
import { countUnembedded, readEmbedder } from "../../store/queries/vectors.js";
import type { Session } from "../../store/session.js";

/** For this process's embedder, or else for the store's. Null if neither has one. */
export async function embeddingStatus(
  { store, embeddings }: Session,
  scopes: readonly string[] | undefined,
): Promise<EmbeddingStatus | null> {
  const stored = await readEmbedder(store.reader);
  const embedder = embeddings?.name ?? stored?.name;
  if (embedder === undefined) return null;
  const through = stored?.name === embedder ? stored.through : 0;
  return { embedder, pending: await countUnembedded(store.reader, through, scopes) };
}
