import { spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { readDialogues } from "../../bench/quality/dialogues.mjs";
import { measure } from "../../bench/quality/learning.mjs";
import { factsOf, scriptedLearner } from "../../bench/quality/scripted-learner.mjs";
import { hasSharedData, sharedData } from "../support/needs.js";
import { tempFolder } from "../support/stores.js";

describe.runIf(hasSharedData())("a short run of the learning benchmark", () => {
  const folder = sharedData("dialogues");
  const short = { sessionCount: 4, deletions: 2 };

  function scriptOf(index) {
    const dialogue = readDialogues(folder)[index];
    return { dialogue, facts: factsOf(folder, dialogue) };
  }

  test.each([
    ["chats", 0],
    ["thread", 1],
  ])(
    "as %s keeps every stated fact, while the model's notes are held and lost",
    async (layout, index) => {
      const { dialogue, facts } = scriptOf(index);
      const { held, lost, deleted } = await measure(dialogue, facts, { ...short, layout });
      for (const { count, of } of [held.facts, lost.facts, deleted.facts]) expect([count, of > 0]).toEqual([0, true]);
      for (const { count } of [held.notes, lost.notes]) expect(count).toBeGreaterThan(0);
    },
    60_000,
  );

  test("counts facts that are not stored, that are revoked, and that a deletion destroys", async () => {
    const { dialogue, facts } = scriptOf(1);
    const { held, lost, deleted } = await measure(dialogue, facts, {
      ...short,
      layout: "chats",
      learner: scriptedLearner(dialogue, facts.slice(0, 2).concat(facts.slice(3))),
      source: { conversation: "chat-0" },
      remove: (custody, id) => custody.erase({ id, deep: true, reason: "test" }),
    });
    expect(held.facts.count).toBe(1);
    expect(lost.facts.count).toBeGreaterThan(1);
    expect(deleted.facts.count).toBeGreaterThan(0);
  }, 60_000);
});

test("without the dialogues, the benchmark says where to get them", () => {
  const options = ["--data", tempFolder(), "--only", "recall"];
  const { status, stderr } = spawnSync(process.execPath, ["bench/quality/main.mjs", ...options]);
  expect([status, String(stderr)]).toEqual([2, expect.stringContaining("snap-research/LoCoMo")]);
});
