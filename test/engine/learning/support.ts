import { expect, onTestFinished } from "vitest";
import { ScriptedLearner } from "../../support/learner.js";
import { fakeClock, newStore, open } from "../../support/stores.js";
import { RULES, user } from "../world.js";

export const SCOPE = "acme/support";
export const reason = "a test";

/** A new store with a scripted learner. Whatever the test does, the store must verify at its end. */
export async function learningWorld(kind, { policy = RULES, timeout = undefined, verifies = true, ...more }: any = {}) {
  const clock = fakeClock();
  const options = { ...newStore(kind), clock };
  const learner = new ScriptedLearner(timeout);
  const errors: any[] = [];
  const custody: any = await open({ ...options, policy, learner, onError: (error) => errors.push(error), ...more });
  onTestFinished(async () => {
    if (verifies) expect((await custody.verify()).problem).toBeNull();
  });
  const chat = (id = "c-1", rest = {}) => custody.conversation({ id, scope: SCOPE, user: "ana", ...rest });
  /** A minute passes, the user says these things, and they are learnt. */
  async function say(texts, id?, rest?) {
    clock.advance(1 / 1440);
    await chat(id, rest).witness([texts].flat().map((text) => (typeof text === "string" ? user(text) : text)));
    return chat(id, rest).learn();
  }
  const listed = async (status = "live") => (await custody.list({ status, limit: 1000 })).items.reverse();
  const texts = async (status?) => (await listed(status)).map(({ content }) => content);
  const recalled = async (query, who = "ana") =>
    (await custody.recall(query, { scope: SCOPE, user: who })).map(({ content }) => content);
  const status = async () => (await custody.status()).learning;
  return { custody, learner, errors, clock, options, chat, say, listed, texts, recalled, status };
}
