import type { Command } from "commander";
import { LEARNING_LIMITS, type Learner, type Learnt } from "../api/learning.js";
import { CustodyError } from "../core/errors.js";
import { defaultExportOf } from "../sdk/host-module.js";
import { count, figure } from "./format.js";
import { spanUpTo } from "./options.js";

export interface LearnerFlags {
  learner?: string;
  learnerModel?: string;
  learnerTimeout?: number;
}

const timeout = spanUpTo(LEARNING_LIMITS.longestTimeout, "an hour, such as 5m");

export const withLearner = (command: Command): Command =>
  command
    .option(
      "--learner <url|file>",
      "learn facts with an OpenAI-compatible API, whose key is in $CUSTODY_LEARNER_KEY, or with a module's model",
    )
    .option("--learner-model <name>", "the model to ask that API for")
    .option("--learner-timeout <span>", "how long one call of the model may take (default: 1m)", timeout);

const invalid = (message: string): CustodyError => new CustodyError("invalid-input", message);

export const isModel = (value: unknown): boolean =>
  typeof value === "string" || (value instanceof Object && "doGenerate" in value);

async function learnerFromModule(file: string, timeout: number | undefined): Promise<Learner> {
  const exported = await defaultExportOf(file, "learner");
  const { isLearner } = await import("../sdk/learning/attach.js");
  if (isLearner(exported)) {
    const [extract, compare] = [exported.extract.bind(exported), exported.compare.bind(exported)];
    return { extract, compare, timeout: timeout ?? exported.timeout };
  }
  if (!isModel(exported))
    throw invalid(
      `--learner: ${file} exports no AI SDK model or learner. End it with a line such as: export default openai("gpt-5-mini");`,
    );
  const { modelLearner } = await import("../integrations/ai-sdk/learner.js");
  return modelLearner(exported as Parameters<typeof modelLearner>[0], { timeout });
}

export async function loadLearner({
  learner,
  learnerModel,
  learnerTimeout,
}: LearnerFlags): Promise<Learner | undefined> {
  if (learner === undefined && learnerModel === undefined && learnerTimeout === undefined) return undefined;
  const isUrl = /^https?:\/\//i.test(learner ?? "");
  if (learner === undefined || isUrl !== (learnerModel !== undefined))
    throw invalid(
      "Give --learner with a URL and --learner-model with a model's name, or --learner alone with a module's file.",
    );
  if (learnerModel === undefined) return learnerFromModule(learner, learnerTimeout);
  const { endpointLearner } = await import("../sdk/learning/endpoint.js");
  return endpointLearner({
    url: learner,
    model: learnerModel,
    apiKey: process.env.CUSTODY_LEARNER_KEY,
    timeout: learnerTimeout,
  });
}

export const learntLine = ({ messages, facts, replaced, forgotten, failed, pending }: Learnt): string =>
  [
    `${count(facts.length, "fact")} from ${count(messages, "message")}`,
    replaced.length > 0 && `${figure(replaced.length)} replaced`,
    forgotten.length > 0 && `${figure(forgotten.length)} forgotten`,
    failed > 0 && `${count(failed, "message")} failed`,
    pending > 0 && `${count(pending, "message")} pending`,
  ]
    .filter(Boolean)
    .join(", ");
