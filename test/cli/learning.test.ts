import { once } from "node:events";
import { describe, expect, test } from "vitest";
import { endpointLearner } from "../../src/index.js";
import { connect, spawnServer } from "../server/support.js";
import { modelEndpoint } from "../support/model-endpoint.js";
import { newStore, open, STORES } from "../support/stores.js";
import { finished, said, shell } from "./support.js";

const INGEST = ["--scope", "acme", "--user", "ana", "--learn"];
const flagsFor = ({ url }) => ["--learner", url, "--learner-model", "small"];
const contents = async (custody) => (await custody.list({ limit: 1000 })).items.map(({ content }) => content);

test("ingest --learn learns through an endpoint, and why and status show it", async () => {
  const { text, rows, save } = shell();
  const endpoint = await modelEndpoint();
  const file = save("chat.json", JSON.stringify(said("I live in Leeds.", "I live in Porto.")));
  expect(await text("ingest", file, ...INGEST, ...flagsFor(endpoint))).toContain("2 facts from 2 messages, 1 replaced");
  expect(await text("ingest", file, ...INGEST, ...flagsFor(endpoint))).toContain("0 facts from 0 messages");
  const [fact, ...others] = await rows("list");
  expect([fact.content, others]).toEqual(["The user lives in Porto.", []]);
  expect(await text("why", fact.id)).toMatch(/a learnt fact.*evt_2 .*"I live in Porto".*superseded.*Leeds/s);
  expect(await text("status")).toMatch(/Learning +2 messages learnt, none pending/);
});

test("a failing model fails ingest, and a sweep with a module's model catches up", async () => {
  const { run, text, save } = shell();
  const file = save("chat.json", JSON.stringify(said("I live in Leeds.")));
  const failed = await run("ingest", file, ...INGEST, ...flagsFor(await modelEndpoint(() => ({ status: 401 }))));
  expect(failed).toMatchObject({ code: 2, stderr: expect.stringContaining("HTTP 401") });
  expect(await text("status")).toMatch(/1 pending since .*, 1 to be retried, failed attempts: 1 error/);
  const answer = JSON.stringify({ facts: [{ quotes: ["Leeds"], content: "The user lives in Leeds." }] });
  const result = {
    content: [{ type: "text", text: answer }],
    finishReason: { unified: "stop" },
    usage: { inputTokens: {}, outputTokens: {} },
    warnings: [],
  };
  const module = save(
    "model.mjs",
    `export default { specificationVersion: "v4", provider: "p", modelId: "m", supportedUrls: {}, doGenerate: async () => (${JSON.stringify(result)}) };`,
  );
  expect(await text("sweep", "--learner", module)).toContain("Learnt 1 fact from 1 message.");
});

test.each([
  [["--learner", "http://127.0.0.1:1/v1"], "--learner-model with a model's name"],
  [["--learner-model", "small"], "Give --learner with a URL"],
  [["--learner", "empty.mjs"], "exports no AI SDK model or learner"],
])("sweep %j is refused", async (flags, message) => {
  const { run, save } = shell();
  save("empty.mjs", "export default {};");
  expect(await run("sweep", ...flags)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

test("serve takes its key from the environment", async () => {
  const endpoint = await modelEndpoint();
  process.env.CUSTODY_LEARNER_KEY = "test-key";
  const { url, adminToken } = await spawnServer(newStore(), ...flagsFor(endpoint)).finally(
    () => delete process.env.CUSTODY_LEARNER_KEY,
  );
  const chat = (await connect(url, adminToken)).conversation({ id: "c-1", scope: "acme", user: "ana" });
  await chat.witness({ kind: "user", text: "I live in Leeds." });
  expect((await chat.learn()).facts).toHaveLength(1);
  expect(endpoint.requests[0].authorization).toBe("Bearer test-key");
});

test("the Claude Code hook's prompts are learnt by its MCP server", async () => {
  const { start, options } = shell();
  const party = ["--scope", "acme", "--user", "ana"];
  const prompt = { session_id: "s-1", cwd: ".", hook_event_name: "UserPromptSubmit", prompt: "I work at Acme." };
  expect(await finished(start("hook", ...party, "--learn"), JSON.stringify(prompt))).toMatchObject({ code: 0 });
  const server = start("mcp", ...party, "--hooked", ...flagsFor(await modelEndpoint()));
  const custody = await open(options);
  const learnt = expect.poll(() => contents(custody), { timeout: 15_000 }).toEqual(["The user works at Acme."]);
  await Promise.resolve(learnt).finally(() => server.stdin.end());
  expect((await once(server, "exit"))[0]).toBe(0);
});

describe.each(STORES)("real processes, on %s", (kind) => {
  async function queued(users) {
    const { run, start, options } = shell(kind);
    const custody = await open(options);
    for (let i = 0; i < users; i++)
      for (const id of ["a", "b"])
        await custody
          .conversation({ id, scope: "acme", user: `u-${i}`, learn: true })
          .witness({ kind: "user", text: `I own boat ${id}${i}.` });
    return { run, start, options, custody };
  }

  test("two sweeps at once never learn a message twice", async () => {
    const { run, custody } = await queued(12);
    // Each model answers only once both have been asked, so the two processes must overlap.
    const arrivals = [0, 1].map(() => new EventTarget());
    const both = Promise.all(arrivals.map((each) => once(each, "asked")));
    const endpoints = await Promise.all(
      arrivals.map((each) =>
        modelEndpoint(async () => {
          each.dispatchEvent(new Event("asked"));
          await both;
        }),
      ),
    );
    const results = await Promise.all(endpoints.map((endpoint) => run("sweep", ...flagsFor(endpoint))));
    expect(results).toMatchObject([{ code: 0 }, { code: 0 }]);
    const prompts = endpoints.flatMap(({ requests }) =>
      requests.map(({ body }) => JSON.parse(body.messages[1].content)),
    );
    expect(prompts.flatMap(({ messages = [] }) => messages)).toHaveLength(24);
    expect(new Set(await contents(custody)).size).toBe(24);
    expect(await custody.status()).toMatchObject({ memories: { live: 24 }, learning: { learnt: 24, pending: 0 } });
    expect((await custody.verify()).problem).toBeNull();
  });

  test("what a killed process was learning is learnt once its lease runs out", async () => {
    const { start, options } = await queued(1);
    const child = start("sweep", ...flagsFor(await modelEndpoint(() => new Promise(() => child.kill("SIGKILL")))));
    await once(child, "exit");
    const learner = endpointLearner({ url: (await modelEndpoint()).url, model: "small" });
    const later = await open({ ...options, learner, clock: () => Date.now() + 120_000 });
    expect((await later.sweep()).learnt).toMatchObject({ messages: 2, pending: 0 });
    expect((await later.status()).learning.failures).toEqual({ abandoned: 1 });
  });
});
