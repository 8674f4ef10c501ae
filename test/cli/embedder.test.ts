import { expect, test } from "vitest";
import { found } from "../engine/search/support.js";
import { connect, spawnServer } from "../server/support.js";
import { embeddingEndpoint } from "../support/embedding-endpoint.js";
import { said, shell } from "./support.js";

const BEAGLES = "I have two beagles.";
const WHO = ["--scope", "acme", "--user", "ana"];

async function setUp() {
  const custody = shell();
  await custody.text("ingest", custody.save("chat.jsonl", [{ messages: said(BEAGLES) }]), ...WHO, "--keep", "user");
  const endpoint = await embeddingEndpoint();
  return { custody, embedder: ["--embedder", endpoint.url, "--embedder-model", "small"] };
}

test("sweep embeds, status shows it, and recall explains a hit by meaning", async () => {
  const { custody, embedder } = await setUp();
  const early = await custody.run("recall", "dogs", ...WHO, ...embedder);
  expect([early.stdout, early.stderr]).toEqual([
    expect.stringContaining("Nothing found"),
    expect.stringContaining("1 memory has no vector yet"),
  ]);
  expect(await custody.text("sweep", ...embedder)).toContain("Embedded 1 memory: small, none pending.");
  expect(await custody.text("status")).toMatch(/Embedder +small, none pending/);
  expect(await custody.text("recall", "two", "dogs", "--explain", ...WHO, ...embedder)).toMatch(
    /I have two beagles\.\n {2}by words \(two\), meaning; score [\d.]+: words 1\.00, meaning 0\.70, context [\d.]+; cosine 1\.00/,
  );
  expect(await custody.rows("recall", "--since", "1d", ...WHO)).toMatchObject([{ content: BEAGLES, status: "live" }]);
});

test("serve embeds for its clients", async () => {
  const { custody, embedder } = await setUp();
  const { url, adminToken } = await spawnServer(custody.options, ...embedder);
  expect(await found(await connect(url, adminToken), "dogs")).toEqual([BEAGLES]);
});

test("a module may give the embedder, and wrong options say what to give", async () => {
  const { custody } = await setUp();
  const own = custody.save(
    "own.mjs",
    'export default { name: "own", embed: async (texts) => texts.map(() => [1, 0]) };',
  );
  expect((await custody.json("sweep", "--embedder", own)).embeddings).toEqual({
    embedder: "own",
    embedded: 1,
    pending: 0,
  });
  const empty = await custody.run("sweep", "--embedder", custody.save("empty.mjs", "export default {};"));
  expect(empty.stderr).toContain("exports no AI SDK embedding model or embedder");
  expect((await custody.run("sweep", "--embedder-model", "small")).stderr).toContain("Give --embedder local");
});
