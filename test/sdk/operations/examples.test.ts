import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { hasSharedData, sharedData } from "../../support/needs.js";
import { tempFolder } from "../../support/stores.js";
import { jsonLines, score } from "./airline-score.js";
import { take, WEB_PAGE, withBank } from "./support.js";

const path = (name) => fileURLToPath(new URL(`../../../${name}`, import.meta.url));
const node = async (file, ...args) => (await promisify(execFile)(process.execPath, [path(file), ...args])).stdout;

test("the sprint tracker runs", async () => {
  const output = await node("examples/sprint-tracker/main.mjs");
  expect(output.match(/"ok":\w+/g).join()).toBe('"ok":false,"ok":false,"ok":true,"ok":true,"ok":true');
  expect(output.split("undo: applied").map((part) => part.includes("WEB-4"))).toEqual([true, false]);
});

test("no restaurant that is suggested is unsafe or invented, whatever the model does", async () => {
  const lines = jsonLines(await node("examples/restaurants/main.mjs"));
  expect(lines.map(({ by, picks, text }) => [by, picks.map(({ id }) => id).join(), text])).toEqual([
    ["model", "r-2", "Try [r-2]."],
    ["model", "r-2", null],
    ["fallback", "r-2,r-4", null],
    ["fallback", "r-2,r-4", null],
    ["person", "", null],
  ]);
});

test.runIf(hasSharedData())(
  "the airline replay stops what the API rejected, and most of what it should have",
  async () => {
    const lines = jsonLines(await node("examples/airline/replay.mjs", sharedData("airline/conversations.jsonl")));
    const calls = score(sharedData("airline"), lines);
    expect(calls.map(({ name }) => name)).toEqual(lines.map(({ tool }) => tool));
    const figures = (kind) => [
      calls.filter((call) => call.kind === kind && call.stopped).length,
      calls.filter((call) => call.kind === kind).length,
    ];
    const page = readFileSync(path("examples/airline/README.md"), "utf8");
    for (const kind of ["rejected", "wrong", "expected"]) expect(page).toContain(`| ${figures(kind).join(" of ")} |`);
    expect(figures("rejected")[0]).toBe(figures("rejected")[1]);
    expect(figures("wrong")[0]).toBeGreaterThan(figures("wrong")[1] / 2);
    expect(figures("expected")[0]).toBeLessThanOrEqual(11);
    for (const { conversation, call } of calls.filter(({ kind, stopped }) => kind === "expected" && stopped))
      expect(page).toContain(`\`${conversation}\` call ${call}`);
  },
);

test("the command lists, shows, resumes and undoes", async () => {
  const { custody, chat, bank, store, place } = await withBank("sqlite");
  const module = join(tempFolder(), "operations.mjs");
  writeFileSync(
    module,
    `import * as product from ${JSON.stringify(path("dist/index.js"))};
     import { openBank } from ${JSON.stringify(path("test/sdk/operations/bank.mjs"))};
     export default openBank(product, ${JSON.stringify(place)});`,
  );
  const actions = (...args) => node("dist/cli/main.js", "actions", ...args, "--store", store.store);
  await chat.witness(WEB_PAGE);
  const { id } = await chat.plan([take(10, { note: "\u009b2J" })]);
  await expect(actions("resume", id, "--operations", module)).rejects.toMatchObject({
    code: 1,
    stdout: `${id}: needs_review\n`,
  });
  await custody.review.approve({ ids: [id], reason: "fine" });
  await actions("resume", id, "--operations", module);
  expect(jsonLines(await actions("list", "--json", "--status", "applied"))).toMatchObject([{ id }]);
  const shown = await actions("show", id);
  expect(shown).toMatch(/Applied\.[\s\S]*before +100[\s\S]*web_search/);
  expect(shown).not.toContain("\u009b");
  const incident = await custody.revoke({ tool: "web_search", reason: "poisoned" });
  expect(await actions("undo", "--incident", incident.id, "--reason", "poisoned", "--operations", module)).toContain(
    "Undid 1 plan.",
  );
  expect(await bank.balance()).toBe(100);
});
