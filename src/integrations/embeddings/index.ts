export type { Embedder, EmbedOptions } from "../../api/embeddings.js";
export { type EndpointEmbedderOptions, endpointEmbedder } from "../../sdk/endpoint-embedder.js";
export { type DownloadProgress, type LocalEmbedderOptions, localEmbedder } from "./local.js";
