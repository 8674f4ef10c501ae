import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { open } from "../support/stores.js";
import { AT, SAMPLES, TYPED } from "../transcripts/samples.js";
import { shell } from "./support.js";

function withFiles(files) {
  const here = shell();
  for (const [name, content] of Object.entries(files)) {
    const file = join(here.folder, name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, name.endsWith(".gz") ? gzipSync(JSON.stringify(content)) : JSON.stringify(content));
  }
  return here;
}

async function memoriesOf({ options }, user) {
  const custody = await open(options);
  return (await custody.user({ scope: "s", user }).list()).items.map(({ content, at }) => [content, Date.parse(at)]);
}

test("a folder gives its transcripts, and an unzipped export only its conversations", async () => {
  const here = withFiles({
    "in/2026/08/rollout.json.gz": SAMPLES.codex,
    "in/export/conversations-000.json": SAMPLES.chatgpt,
    "in/export/user.json": { id: "user-1" },
    "in/export/uploads/chat.json": SAMPLES.bedrock,
    "in/.cache/old.json": {},
    "in/notes.txt": "Not a transcript.",
    "none/notes.txt": "Not a transcript.",
  });
  const ingest = () => here.json("ingest", "in", "--scope", "s", "--user", "ana");
  expect(await ingest()).toMatchObject({ conversations: 2, allowed: 2, quarantined: 0, problems: [] });
  expect(await ingest()).toMatchObject({ events: 0 });
  expect(await memoriesOf(here, "ana")).toContainEqual([TYPED, AT]);
  expect(await here.run("ingest", "none", "--scope", "s")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("the folder has no .json"),
  });
});

test("a data export goes to nobody by a guess", async () => {
  const [own] = SAMPLES["claude-ai"];
  const here = withFiles({
    "chatgpt.json": SAMPLES.chatgpt,
    "team.json": [own, { ...own, uuid: "d", account: { uuid: "acct-2" } }],
  });
  const refusal = (advice) => ({ code: 2, stderr: expect.stringContaining(advice) });
  expect(await here.run("ingest", "chatgpt.json", "--scope", "s")).toMatchObject(refusal("--user"));
  expect(await here.run("ingest", "team.json", "--scope", "s", "--user", "ana")).toMatchObject(
    refusal("--account acct-1"),
  );
  await here.json("ingest", "team.json", "--scope", "s", "--user", "ana", "--account", "acct-1");
  for (const user of ["ana", "acct-2"]) expect(await memoriesOf(here, user)).toEqual([[TYPED, AT]]);
});
