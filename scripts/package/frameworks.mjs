// Versions of the frameworks that are older than the checkout's.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { ours, Project, root } from "./project.mjs";

const AI_SDK_TESTS = ["conformance", "ai-sdk", "forged-calls", "embedders"]
  .map((name) => `test/integrations/${name}.test.ts`)
  .concat("test/sdk/learning/models.test.ts");
/** What is not about the AI SDK, and a denial by `toolApproval`, which came with version 7. */
const LEFT_OUT = "adk|langChain|localEmbedder|through the client|overHttp|ADK|LangChain|the SDK or a person refuses";

export async function checkUnsupported(tarball, folder) {
  const project = new Project(join(folder, "ai5"));
  await project.install(tarball, "ai@5");
  const error = await project.fail(process.execPath, "--input-type=module", "-e", 'import "agent-custody/ai-sdk"');
  assert.match(error, /supports ai from 6\.0 to 7\.x, but 5\./);

  // A conflict shows before anything is downloaded, and ADK is large.
  const others = ["ai@7.0", "@langchain/core@1.1", "@google/adk@1.6"];
  await new Project(join(folder, "others")).run("npm", "install", "--package-lock-only", tarball, ...others);
  return `It installs beside ai@5, ${others.join(", ")}.`;
}

export async function checkAiSdk6(tarball, folder) {
  const project = new Project(folder);
  await project.install(tarball, "ai@6", "@ai-sdk/openai-compatible@2");
  project.link("@types/node");
  cpSync(join(root, "test/fixtures/ai-consumer.mts"), project.path("consumer.mts"));
  await project.compile("consumer.mts", { skipLibCheck: true });

  project.env.CUSTODY_AI_PROJECT = folder;
  const config = ["--root", root, "--config", join(root, "scripts/package/vitest.config.mjs")];
  const onlyAiSdk = ["--testNamePattern", `^(?!.*(${LEFT_OUT}))`];
  const report = await project.run(
    ours(".bin/vitest"),
    "run",
    ...config,
    ...onlyAiSdk,
    "--no-color",
    "--reporter=dot",
    ...AI_SDK_TESTS,
  );
  return `With ai@6 its types hold, and ${/Tests +(\d+) passed/.exec(report)[1]} tests of the adapter pass.`;
}
