import { type Command, Option } from "commander";
import type { Hit, ListInput, Matched, RecallOptions, Viewpoint, WhyInput } from "../../api/memories.js";
import { CustodyError, messageOf } from "../../core/errors.js";
import { STATUSES } from "../../core/vocabulary.js";
import { addCommand, type Common, withStore } from "../command.js";
import { type EmbedderFlags, preparedEmbedder, withEmbedder } from "../embedder.js";
import { clip, count, nextSteps, quoted, show, showAll, when } from "../format.js";
import { whereOption } from "../metadata-options.js";
import { own, repeated, TIME, wholeNumber } from "../options.js";
import { reading } from "../stores.js";
import { inline, warn } from "../terminal.js";
import { showRecords } from "../views/records.js";
import { whyLines } from "../views/why.js";
import { exitOnceWritten } from "./mirrors.js";

type RecallFlags = Common & EmbedderFlags & Viewpoint & RecallOptions;

function matchLine({ by, words, scores }: Matched): string {
  const causes = by.map((cause) => (cause === "words" ? `words (${words.join(", ")})` : cause.replace("-", " ")));
  if (!scores) return `by ${causes.join(", ")}`;
  const { total, similarity, ...parts } = scores;
  const shares = Object.entries(parts).map(([name, score]) => `${name} ${score.toFixed(2)}`);
  const cosine = similarity === undefined ? "" : `; cosine ${similarity.toFixed(2)}`;
  return `by ${causes.join(", ")}; score ${total.toFixed(2)}: ${shares.join(", ")}${cosine}`;
}

function hitLines(flags: RecallFlags, hits: Hit[]): string[] {
  if (hits[0] === undefined) {
    const privacy = flags.user === undefined ? " A user's own memories are found only with --user." : "";
    return [`Nothing found.${privacy}`, ...nextSteps(flags, [`list --scope ${quoted(flags.scope)}`, "what is there"])];
  }
  const heading = ({ id, at, scope, authority, source, status, outdated, unverified, expires }: Hit): string =>
    [
      id,
      when(at),
      scope,
      `${authority} from ${source}`,
      status ?? (outdated && "outdated"),
      unverified && `unverified (${unverified.join(", ")})`,
      expires && `expires ${when(expires)}`,
    ]
      .filter(Boolean)
      .join("  ");
  return [
    ...hits.flatMap((hit) => [
      inline(heading(hit)),
      `  ${clip(hit.content, 400)}`,
      ...(flags.explain && hit.matched ? [`  ${inline(matchLine(hit.matched))}`] : []),
    ]),
    ...nextSteps(flags, [`why ${hits[0].id}`, "where it came from"]),
  ];
}

async function recall(words: string[], flags: RecallFlags): Promise<void> {
  const { embedder: _embedder, embedderModel: _model, embedderTimeout: _timeout, ...options } = own(flags);
  if (words.length === 0 && [flags.since, flags.until, flags.where].every((given) => given === undefined))
    throw new CustodyError("invalid-input", "Give a query, or --since, --until or --where to list the newest.");
  const embedder = await preparedEmbedder(flags);
  const onError = (error: unknown): void => warn(`warning: ${messageOf(error)}`);
  const hits = await withStore(flags, { readOnly: true, embedder, onError }, async (custody) => {
    const pending = embedder && (await custody.status({ scope: flags.scope })).embeddings?.pending;
    if (pending)
      warn(
        `note: ${count(pending, "memory has", "memories have")} no vector yet. Run custody sweep with the same --embedder.`,
      );
    return custody.recall(words.join(" "), options);
  });
  const rows = hits.map((hit) => ({ status: hit.unverified ? "provisional" : "live", ...hit }));
  await showAll(flags, rows, () => hitLines(flags, hits));
  if (embedder) exitOnceWritten();
}

async function list(flags: Common & ListInput): Promise<void> {
  const status = flags.status ?? (flags.incident ? "any" : "live");
  const none = status === "any" ? "No memory matches." : `No ${status} memory matches. --status any shows the rest.`;
  await reading(flags, (custody) => showRecords(flags, (page) => custody.list({ ...own(flags), ...page }), none));
}

async function why(id: string | undefined, flags: Common & WhyInput): Promise<void> {
  if ([id, flags.text ?? flags.source, flags.entry].filter((given) => given !== undefined).length !== 1)
    throw new CustodyError(
      "invalid-input",
      "Give exactly one of an id, --entry, and --text or --source. The last two go together.",
    );
  await show(flags, await reading(flags, (custody) => custody.why({ ...own(flags), id })), whyLines);
}

const asOfOption = (): Option => new Option("--as-of <time>", `as things were then: ${TIME}`);

export function register(program: Command): void {
  withEmbedder(addCommand(program, "recall [query...]", "Show what an agent would recall; it writes nothing"))
    .requiredOption("--scope <scope>", "the agent's scope")
    .option("--user <id>", "the user that it serves")
    .option("--reads <scope>", "another scope that it may read, or scope/* (repeatable)", repeated)
    .addOption(whereOption())
    .option("--since <time>", `only memories from this time on: ${TIME}`)
    .option("--until <time>", "only memories from before this time")
    .option("--no-provisional", "leave out provisional notes")
    .option("--history", "add superseded and expired memories")
    .option("--explain", "show why each hit matched, and its scores")
    .option("--limit <n>", "how many hits to show (default: 10)", wholeNumber)
    .action(recall);
  addCommand(program, "list", "List every user's memories, newest first")
    .option("--scope <scope>", "only this scope and those below it")
    .addOption(new Option("--status <status>", "only this status (default: live)").choices([...STATUSES, "any"]))
    .option("--user <id>", "only this user's")
    .option("--authority <name>", "only this authority, or note")
    .option("--source <tool>", "only from this source")
    .option("--incident <id>", "only what this incident reaches")
    .addOption(whereOption())
    .addOption(asOfOption())
    .option("--limit <n>", "how many rows to show (default: 50, or all with --json)", wholeNumber)
    .action(list);
  addCommand(program, "why [id]", "Explain why something is remembered, or why it is not")
    .option("--text <text>", "words of a memory, or the whole text of a refused proposal")
    .option("--source <tool>", "the latest decisions about this source")
    .option("--entry <n>", "the decision at this ledger entry", wholeNumber)
    .option("--scope <scope>", "only this scope and those below it")
    .addOption(asOfOption())
    .option("--limit <n>", "how many memories and denials to show (default: 10)", wholeNumber)
    .action(why);
}
