import { join } from "node:path";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { modelEmbedder } from "../../src/integrations/ai-sdk/index.js";
import { endpointEmbedder, localEmbedder } from "../../src/integrations/embeddings/index.js";
import { found, sayAll } from "../engine/search/support.js";
import { connect, serveNew } from "../server/support.js";
import { topicEmbedder } from "../support/embedder.js";
import { embeddingEndpoint } from "../support/embedding-endpoint.js";
import { hasLocalModel, LOCAL_MODEL, MODEL_CACHE } from "../support/local-model.js";
import { openNew, tempFolder } from "../support/stores.js";

const BEAGLES = "I have two beagles.";
const VEGETARIAN = "I am vegetarian.";

describe.each([
  ["endpointEmbedder", (url) => endpointEmbedder({ url, model: "reversing", apiKey: "k-1" }), "reversing"],
  [
    "modelEmbedder",
    (baseURL) => modelEmbedder(createOpenAICompatible({ name: "own", baseURL, apiKey: "k-1" }).embeddingModel("small")),
    "own.embedding/small",
  ],
])("%s", (_, embedderAt, name) => {
  test("recalls by meaning, and names the cause of a refusal", async () => {
    const endpoint = await embeddingEndpoint();
    const custody = await openNew("sqlite", undefined, { embedder: embedderAt(endpoint.url), onError() {} });
    endpoint.status = 401;
    await sayAll(custody, [BEAGLES, VEGETARIAN]);
    expect((await custody.sweep()).warnings).toEqual([
      `The embedder ${name} got HTTP 401 from its model: check its key.`,
    ]);
    endpoint.status = 200;
    await custody.sweep();
    expect([await found(custody, "dogs"), await found(custody, "taxes")]).toEqual([[BEAGLES], []]);
    expect(endpoint.requests[0]).toMatchObject({ path: "/v1/embeddings", authorization: "Bearer k-1" });
  });
});

test("a client recalls by meaning with its server's embedder, and cannot bring its own", async () => {
  const { custody, url, token } = await serveNew("sqlite", undefined, { embedder: topicEmbedder() });
  await sayAll(custody, [BEAGLES]);
  expect(await found(custody, "dogs")).toEqual([BEAGLES]);
  await expect(connect(url, token, { embedder: topicEmbedder() })).rejects.toThrow("custody serve --embedder");
});

describe.runIf(await hasLocalModel())("localEmbedder, with the real model", () => {
  const FACTS = [
    VEGETARIAN,
    BEAGLES,
    "My daughter starts school in September.",
    "I work night shifts as a nurse.",
    "I drive an old Volvo.",
    "I cannot swim.",
    "My brother lives in Canada.",
    "I prefer an aisle seat.",
    "I am learning the trumpet.",
    "I wear contact lenses.",
  ];

  test("finds what people mean, and nothing for what is not stored", async () => {
    const custody = await openNew("sqlite", undefined, {
      embedder: localEmbedder({ cacheDir: MODEL_CACHE, timeout: 60_000 }),
    });
    await sayAll(custody, FACTS);
    expect((await custody.sweep()).embeddings).toMatchObject({ embedder: LOCAL_MODEL, pending: 0 });
    expect(await found(custody, "a restaurant for dinner")).toContain(VEGETARIAN);
    expect((await found(custody, "dogs"))[0]).toBe(BEAGLES);
    expect((await found(custody, "what is my job?"))[0]).toBe("I work night shifts as a nurse.");
    for (const query of ["Explain the second law of thermodynamics", "How do I undo a git rebase?"])
      expect(await found(custody, query)).toEqual([]);
  });

  test("needs no network once the model is cached", async () => {
    const fetch = vi.fn(() => Promise.reject(new TypeError("offline")));
    const { env } = await import("@huggingface/transformers");
    const original = env.fetch;
    env.fetch = fetch;
    onTestFinished(() => {
      env.fetch = original;
    });
    expect((await localEmbedder({ cacheDir: MODEL_CACHE }).embed(["Hello."]))[0]).toHaveLength(384);
    expect(fetch).not.toHaveBeenCalled();
  });

  test("loads a folder, and reports its progress", async () => {
    const progress: any[] = [];
    const embedder = localEmbedder({
      model: join(MODEL_CACHE, LOCAL_MODEL),
      onProgress: (step) => progress.push(step),
    });
    expect((await embedder.embed(["Hello."]))[0]).toHaveLength(384);
    expect(progress.at(-1).loaded).toBeGreaterThan(80e6);
  });

  test("says what is wrong with a folder that holds no model", async () => {
    await expect(localEmbedder({ model: tempFolder() }).prepare?.()).rejects.toThrow(
      /could not be loaded.*ONNX weights/s,
    );
  });
});
