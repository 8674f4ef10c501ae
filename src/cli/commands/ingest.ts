import { type Command, InvalidArgumentError } from "commander";
import type { ImportInput } from "../../api/conversation.js";
import type { Learnt } from "../../api/learning.js";
import { CustodyError, messageOf } from "../../core/errors.js";
import { parseTime } from "../../core/time.js";
import type { Format } from "../../transcripts/format-names.js";
import type { Problem, Transcript } from "../../transcripts/read.js";
import { addCommand, type Common, withStore } from "../command.js";
import { count, facts, figure, show, warnings } from "../format.js";
import { formatOption, inputsOf, transcriptsIn } from "../intake/inputs.js";
import { type OwnerFlags, ownerOf } from "../intake/owners.js";
import { type Intake, type Item, importAll, nothingImported } from "../intake/pipeline.js";
import { afterIntake, checkFlags, reportProblems, verdictFacts } from "../intake/summary.js";
import { type LearnerFlags, learntLine, loadLearner, withLearner } from "../learner.js";
import { interruption, TIME } from "../options.js";
import { installedPolicy, optionsToCreate, policyToUse, reading, readPolicyFile, withScratchStore } from "../stores.js";
import { warn } from "../terminal.js";
import { exitOnceWritten } from "./mirrors.js";

type Keep = NonNullable<ImportInput["keep"]>;

interface Flags extends Common, LearnerFlags, OwnerFlags {
  learn?: boolean;
  scope: string;
  agent?: string;
  userTag?: string[];
  keep?: Keep;
  at?: number;
  format?: Format;
  dryRun?: boolean;
}

interface Summary extends Intake {
  unknownBlocks: string[];
  dryRun: boolean;
  warnings: string[];
  learnt?: Learnt;
}

function kinds(text: string, earlier: Keep = []): Keep {
  const named = text.toLowerCase().match(/[^\s,]+/g) ?? [];
  if (named.join() === "none") return [];
  if (named.length > 0 && named.every((kind) => ["user", "tool", "model"].includes(kind)))
    return [...earlier, ...(named as Keep)];
  throw new InvalidArgumentError("Give any of user, tool and model, separated by commas, or none.");
}

function pastTime(text: string): number {
  const time = parseTime(text, "--at", Date.now());
  if (time > Date.now()) throw new CustodyError("invalid-input", "--at is in the future. Give a past time.");
  return time;
}

function importOf(flags: Flags, transcript: Transcript): ImportInput {
  const { id, agent = flags.agent, partial, parent, steps } = transcript;
  const user = ownerOf(flags, transcript);
  const { scope, shared, learn, keep = learn ? [] : ["user"], at } = flags;
  return {
    conversation: { id, scope, user, agent, shared, partial, parent, learn, userTags: flags.userTag },
    steps:
      at === undefined
        ? steps
        : steps.map((step) => (step.kind === "remember" ? step : { ...step, at: step.at ?? at })),
    keep,
  };
}

async function* rolledBack(items: AsyncIterable<Item>): AsyncGenerator<Item> {
  for await (const item of items) yield "input" in item ? { ...item, input: { ...item.input, dryRun: true } } : item;
}

/** Where going on would create a store or install a policy, a scratch store stands in. */
async function rehearse(flags: Flags, items: AsyncIterable<Item>, notes: string[]): Promise<Intake> {
  const installed = await installedPolicy(flags, reading);
  const policy = await policyToUse(flags, installed);
  if (installed !== undefined) {
    if (policy === undefined || (await readPolicyFile(policy)).digest === installed)
      return withStore(flags, { policy: undefined }, (custody) => importAll(custody, rolledBack(items)));
    notes.push(`${policy} is not the store's policy, so these are the counts for an empty store under it.`);
  }
  const signal = interruption();
  signal.addEventListener("abort", () => process.stdin.destroy());
  return withScratchStore((scratch) =>
    withStore(flags, { ...scratch, policy }, (custody) => importAll(custody, items, signal)),
  );
}

/** Opens no store until there is something to put in it. */
async function take(
  items: AsyncGenerator<Item>,
  run: (items: AsyncIterable<Item>) => Promise<Intake>,
): Promise<Intake> {
  const problems: Problem[] = [];
  for (let next = await items.next(); !next.done; next = await items.next()) {
    const first = next.value;
    if ("problem" in first) {
      problems.push(first.problem);
      continue;
    }
    async function* rest(): AsyncGenerator<Item> {
      yield* problems.map((problem) => ({ problem }));
      yield first;
      yield* items;
    }
    return run(rest());
  }
  return nothingImported(problems);
}

function summaryLines(flags: Flags, summary: Summary): string[] {
  const { conversations, events, allowed, quarantined, denied, unknownTools, unknownBlocks, problems } = summary;
  const known = conversations > 0 && events + allowed + quarantined + denied === 0;
  return [
    `${summary.dryRun ? "Dry run, nothing written: read" : "Read"} ${count(conversations, "conversation")}${known ? ", with nothing new" : ""}.`,
    ...facts([
      ["New events", figure(events)],
      ...verdictFacts(summary),
      ["Learnt", summary.learnt !== undefined && learntLine(summary.learnt)],
      [
        "No rule covers",
        unknownTools.length > 0 && `${unknownTools.join(", ")} (untrusted until the policy names them)`,
      ],
      ["Unknown content", unknownBlocks.length > 0 && `${unknownBlocks.join(", ")} (witnessed as unknown)`],
      ["Not imported", problems.length > 0 && count(problems.length, "problem")],
    ]),
    ...warnings(summary.warnings),
    ...(summary.dryRun ? [] : afterIntake(flags, summary)),
  ];
}

async function ingest(files: string[], flags: Flags): Promise<void> {
  await checkFlags(flags);
  if (flags.learner !== undefined && !flags.learn)
    throw new CustodyError("invalid-input", "--learner sends the users' messages to a model. Add --learn to say so.");
  if (flags.account !== undefined && flags.user === undefined)
    throw new CustodyError("invalid-input", "--account says which account is the user's. Name that user with --user.");
  const learner = await loadLearner(flags);
  const inputs = await inputsOf(files);
  const blocks = new Set<string>();
  const notes: string[] = [];
  let unowned = 0;
  let sawAccount = false;
  async function* read(): AsyncGenerator<Item> {
    for await (const result of transcriptsIn(inputs, flags.format)) {
      if ("problem" in result) yield result;
      else {
        for (const kind of result.transcript.unknownBlocks) blocks.add(kind);
        sawAccount ||= result.transcript.account === flags.account;
        const input = importOf(flags, result.transcript);
        if (input.conversation.user === undefined && input.conversation.parent === undefined) unowned++;
        yield { input, place: result.transcript.place };
      }
    }
  }
  let learnt: Learnt | undefined;
  async function run(items: AsyncIterable<Item>): Promise<Intake> {
    const onError = (error: unknown): void => warn(`warning: ${messageOf(error)}`);
    return withStore(flags, { ...(await optionsToCreate(flags)), learner, onError }, async (custody) => {
      const imported = await importAll(custody, items);
      if (flags.learn) learnt = await custody.learn({ scope: flags.scope });
      return imported;
    });
  }
  const intake = await take(read(), (items) => (flags.dryRun ? rehearse(flags, items, notes) : run(items)));
  if (flags.account !== undefined && !sawAccount)
    notes.push(`No conversation belongs to the account ${flags.account}. Each account's id is its user.`);
  if (learnt?.pending)
    notes.push("To learn from the pending messages, run: custody sweep --learner URL --learner-model NAME");
  if (learnt && unowned > 0)
    notes.push(`Nothing is learnt from ${count(unowned, "conversation")} with no user. Name one with --user.`);
  const summary = {
    ...intake,
    unknownBlocks: [...blocks].sort(),
    dryRun: flags.dryRun === true,
    warnings: notes,
    learnt,
  };
  await show(flags, summary, () => summaryLines(flags, summary));
  if (flags.learner) exitOnceWritten();
  reportProblems(intake.problems);
  if (learnt?.failed)
    throw new CustodyError(
      "learner-failed",
      `The learner failed on ${count(learnt.failed, "message")}. The transcripts are stored.`,
    );
}

export function register(program: Command): void {
  withLearner(addCommand(program, "ingest [files...]", "Witness transcripts, from files, folders or standard input"))
    .requiredOption("--scope <scope>", "the scope that they belong to")
    .option("--user <id>", "the user of conversations that name none")
    .option("--account <id>", "in a Claude.ai export, the account that is --user's")
    .option("--agent <name>", "the agent of conversations that name none")
    .option("--shared", "let everyone in the scope recall the users' memories")
    .option(
      "--user-tag <name>",
      "a tag that wraps what the user typed; repeat it for several",
      (tag, tags: string[] = []) => [...tags, tag],
    )
    .option(
      "--keep <kinds>",
      "messages to propose as notes: user,tool,model or none (default: user; with --learn, none)",
      kinds,
    )
    .option("--learn", "learn facts from the users' messages, with --learner or at a later sweep")
    .option("--at <time>", `the time of messages that have none: ${TIME}`, pastTime)
    .addOption(formatOption())
    .option("--dry-run", "count what would happen, and write nothing")
    .action(ingest);
}
