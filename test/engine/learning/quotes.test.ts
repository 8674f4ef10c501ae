import { expect, test } from "vitest";
import { STORES } from "../../support/stores.js";
import { learningWorld } from "./support.js";

test.each(STORES)("a forgotten quote leaves its neighbour, for a learner as for recall, on %s", async (kind) => {
  const { chat, say, learner, recalled, listed } = await learningWorld(kind);
  await say("Work is at Acme and my cat is called Tom.");
  const job = await chat().remember({ content: "Work is at Acme" });
  await chat().remember({ content: "my cat is called Tom" });
  learner.onCompare = ({ known }) => ({ replaces: known.filter(({ id }) => id === job.id).map(({ id }) => id) });
  await say("Forget where I work.", "c-2");
  expect(await listed("forgotten")).toMatchObject([{ id: job.id }]);
  expect([await recalled("cat"), await recalled("Acme")]).toEqual([["… and my cat is called Tom."], []]);

  learner.takeSent();
  await say("I own a cat.", "c-3");
  expect(learner.compares.flatMap(({ known }) => known)).toMatchObject([{ content: "… and my cat is called Tom." }]);
});
