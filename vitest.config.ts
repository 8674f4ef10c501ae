import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: ["test/support/postgres-cluster.mjs"],
    // The default leaves one core idle, which on two cores doubles the time.
    maxWorkers: "100%",
    testTimeout: 120_000,
    hookTimeout: 120_000,
    env: { MEM0_TELEMETRY: "false", METADATA_SERVER_DETECTION: "none", LANGSMITH_TRACING: "false" },
  },
});
