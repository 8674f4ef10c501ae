import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { topicEmbedder } from "./embedder.js";

/** An OpenAI-compatible Embeddings API on a loopback port, which embeds by topic. The model `reversing` answers last first. */
export async function embeddingEndpoint() {
  const embedder = topicEmbedder();
  const endpoint = { url: "", status: 200, requests: [] as any[] };
  const server = createServer(async (request, response) => {
    const body: any = await json(request);
    endpoint.requests.push({ path: request.url, authorization: request.headers.authorization, ...body });
    const vectors = await embedder.embed(body.input, {});
    const data = vectors.map((embedding, index) => ({ object: "embedding", index, embedding }));
    response.writeHead(endpoint.status, { "content-type": "application/json" });
    response.end(JSON.stringify({ data: body.model === "reversing" ? data.reverse() : data }));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  endpoint.url = `http://127.0.0.1:${(server.address() as any).port}/v1`;
  return endpoint;
}
