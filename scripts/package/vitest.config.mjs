// Runs our tests against the AI SDK 6 that is installed in the project at CUSTODY_AI_PROJECT.
import { join } from "node:path";
import { defineConfig } from "vitest/config";
import base from "../../vitest.config.ts";

const importer = join(process.env.CUSTODY_AI_PROJECT, "package.json");
const MOCKS = "\0ai-mocks";

const olderSdk = {
  name: "older-ai-sdk",
  enforce: "pre",
  resolveId(id, from) {
    if (id === "ai/test" && from !== MOCKS) return MOCKS;
    return /^(ai(\/|$)|@ai-sdk\/)/.test(id) ? this.resolve(id, importer) : undefined;
  },
  load: (id) =>
    id === MOCKS
      ? 'export { MockLanguageModelV3 as MockLanguageModelV4, MockEmbeddingModelV3 as MockEmbeddingModelV4 } from "ai/test";'
      : undefined,
};

export default defineConfig({ ...base, plugins: [olderSdk] });
