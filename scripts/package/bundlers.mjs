// An application with no pg, built by Next.js and by esbuild with their default settings.
import assert from "node:assert/strict";
import { ours, Project, whileServing } from "./project.mjs";

const APPLICATION = `
import { openCustody } from "agent-custody";
import { withCustody } from "agent-custody/ai-sdk";
import { generateText } from "ai";
import { MockLanguageModelV4 } from "ai/test";

export async function rememberAndErase(store) {
  const custody = await openCustody({ store });
  const conversation = { id: "c", scope: "acme", user: "u" };
  const prompt = "I am Zelda Quorn.";
  const call = { type: "tool-call", toolCallId: "1", toolName: "remember", input: JSON.stringify({ content: prompt }) };
  const usage = { inputTokens: {}, outputTokens: {} };
  const model = new MockLanguageModelV4({ doGenerate: { content: [call], finishReason: { unified: "tool-calls" }, usage } });
  await generateText(withCustody(custody, { conversation }, { model, prompt, stopWhen: () => true }));
  const recall = async () => (await custody.conversation({ ...conversation, id: "later" }).recall("Zelda")).length;
  const before = await recall();
  const { scrubbed } = await custody.erase({ user: "u", reason: "asked" });
  const outcome = { before, scrubbed, after: await recall(), verified: (await custody.verify()).ok };
  await custody.close();
  return outcome;
}`;
const EXPECTED = { before: 1, scrubbed: true, after: 0, verified: true };

async function checkNext(project) {
  project.write(
    "app/memory/route.js",
    `import { rememberAndErase } from "../../application.mjs";
     export const POST = async () => Response.json(await rememberAndErase("next-store"));`,
  );
  const next = "node_modules/.bin/next";
  await project.run(next, "build");
  await whileServing(project, [next, "start", "--hostname", "127.0.0.1", "--port", "0"], /http:/, async (line) => {
    const response = await fetch(`${/http:[\w/.:]+/.exec(line)[0]}/memory`, { method: "POST" });
    assert.equal(response.status, 200);
    assert.deepEqual(await response.json(), EXPECTED);
  });
}

async function checkEsbuild(project) {
  project.write(
    "main.mjs",
    `import { rememberAndErase } from "./application.mjs";
     rememberAndErase("esbuild-store").then((outcome) => console.log(JSON.stringify(outcome)));`,
  );
  const options = ["--bundle", "--platform=node", "--external:better-sqlite3", "--outfile=bundle.cjs"];
  await project.run(ours(".bin/esbuild"), "main.mjs", ...options);
  assert.deepEqual(JSON.parse(await project.run(process.execPath, "bundle.cjs")), EXPECTED);
}

export async function checkBundlers(tarball, folder) {
  const project = new Project(folder, { NEXT_TELEMETRY_DISABLED: "1" });
  await project.install(tarball, "ai@7.0", "next@16", "react", "react-dom");
  project.write("application.mjs", APPLICATION);
  await checkEsbuild(project);
  await checkNext(project);
  return "A Next.js app and an esbuild bundle, with ai@7.0 and no pg, remember and erase.";
}
