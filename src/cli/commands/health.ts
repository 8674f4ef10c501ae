import { setTimeout as sleep } from "node:timers/promises";
import { type Command, InvalidArgumentError } from "commander";
import type { StatusInput, StoreStatus, Swept } from "../../api/audit.js";
import type { Custody } from "../../api/custody.js";
import type { LearningStatus } from "../../api/learning.js";
import type { MirrorStatus } from "../../api/mirrors.js";
import { hasCode, messageOf } from "../../core/errors.js";
import { DAY, parseSpan } from "../../core/time.js";
import { addCommand, type Common } from "../command.js";
import { type EmbedderFlags, embeddingLine, embeddingPrinter, preparedEmbedder, withEmbedder } from "../embedder.js";
import { count, facts, figure, nextSteps, percent, section, show, table, warnings, when } from "../format.js";
import { type LearnerFlags, learntLine, loadLearner, withLearner } from "../learner.js";
import { interruption, own, TIME } from "../options.js";
import { changing, reading } from "../stores.js";
import { inline, warn } from "../terminal.js";
import { alertLines, webhookLine } from "../views/alerts.js";
import { exitOnceWritten, loadMirrors, MIRRORS_OPTION } from "./mirrors.js";

const SOURCES_SHOWN = 10;

const tally = (counts: Record<string, number>): string =>
  Object.entries(counts)
    .map(([name, value]) => `${figure(value)} ${name}`)
    .join(", ");

function age(seconds: number): string {
  if (seconds < 3600) return count(Math.floor(seconds / 60), "minute");
  return seconds < 86_400 ? count(Math.floor(seconds / 3600), "hour") : count(Math.floor(seconds / 86_400), "day");
}

function mirrorLine({ name, copies, backlog, lastError }: MirrorStatus): string {
  const { puts, deletes, ageSeconds } = backlog;
  const pending = `${count(puts, "write")} and ${count(deletes, "delete")} pending, the oldest for ${age(ageSeconds ?? 0)}`;
  const failure = lastError ? ` Last error, ${when(lastError.at)}: ${inline(lastError.message)}` : "";
  return `${name}: ${count(copies, "copy", "copies")}, ${ageSeconds === null ? "up to date" : pending}.${failure}`;
}

function learningLine({ pending, oldest, failing, learnt, missed, failures, refused }: LearningStatus): string {
  const causes = tally(failures);
  return [
    `${count(learnt, "message")} learnt`,
    pending > 0 ? `${figure(pending)} pending since ${when(oldest)}` : "none pending",
    failing > 0 && `${figure(failing)} to be retried`,
    missed > 0 && `${figure(missed)} missed`,
    refused > 0 && `${count(refused, "fact")} refused`,
    causes && `failed attempts: ${causes}`,
  ]
    .filter(Boolean)
    .join(", ");
}

function statusLines(flags: Common, status: StoreStatus): string[] {
  const { queue, ledger, actions, standingIncidents, learning } = status;
  const { allowed, quarantined, denied, observed, refusalRate, byRule, bySource } = status.decisions;
  const waiting = `${figure(queue.waiting)} waiting from ${count(queue.groups, "source")}, the oldest for ${age(queue.ageSeconds ?? 0)}`;
  const rules = byRule.map(({ rule, refused, rate }) => [rule, refused, percent(rate)]);
  const sources = bySource
    .filter(({ refused }) => refused > 0)
    .map(({ source, refused, total, rate }) => [source, refused, total, percent(rate)]);
  return [
    `${status.store === "sqlite" ? "SQLite" : "PostgreSQL"} store, policy ${status.policy.slice(0, 12)}, ${status.mode} mode`,
    ...facts([
      ["Memories", tally(status.memories)],
      ["Decisions", `${tally({ allowed, quarantined, denied })} (${percent(refusalRate)} refused)`],
      ["Observed", observed > 0 && `${count(observed, "write")} kept that enforcement would have refused`],
      ["Review", queue.waiting > 0 ? waiting : "nothing waiting"],
      ["Learning", learning.learnt + learning.pending + learning.missed > 0 && learningLine(learning)],
      ["Embedder", status.embeddings !== null && embeddingLine(status.embeddings)],
      ["Incidents", `${figure(standingIncidents)} standing`],
      [
        "Actions",
        actions.applying + actions.unknown > 0 &&
          `${figure(actions.applying)} being applied, ${figure(actions.unknown)} with an unknown outcome`,
      ],
      ["Unresolved", count(status.unresolved, "retrieval")],
      ["Ledger", `${count(ledger.entries, "entry", "entries")}, ${figure(ledger.unsigned)} unsigned`],
      ["Last checkpoint", when(ledger.lastCheckpoint)],
      ["Last sweep", when(status.lastSweep)],
    ]),
    ...section("Alerts", status.alerts.flatMap(alertLines)),
    ...section("Webhooks", status.webhooks.map(webhookLine)),
    ...section("Mirrors", status.mirrors.map(mirrorLine)),
    ...section("Refusals by rule", table(["RULE", "REFUSED", "OF ALL"], rules)),
    ...section("Refusals by source", table(["SOURCE", "REFUSED", "PROPOSED", "RATE"], sources.slice(0, SOURCES_SHOWN))),
    ...nextSteps(
      flags,
      status.alerts.length > 0 && ["alert list", "see what to do about each alert"],
      queue.waiting > 0 && ["review list", "decide what is waiting"],
      standingIncidents > 0 && ["incident list", "see what is withdrawn"],
    ),
  ];
}

async function status(flags: Common & StatusInput): Promise<void> {
  const found = await reading(flags, (custody) => custody.status(own(flags)));
  await show(flags, found, () => statusLines(flags, found));
}

const sweptLines = ({ incidents, expired, learnt, embeddings, mirrors, warnings: unfinished }: Swept): string[] => [
  `${when(new Date().toISOString())}  Swept and signed. Expired: ${tally(expired)}. Incidents opened: ${incidents.join(" ") || "none"}.`,
  ...(learnt ? [`Learnt ${learntLine(learnt)}.`] : []),
  ...(embeddings
    ? [`Embedded ${count(embeddings.embedded, "memory", "memories")}: ${embeddingLine(embeddings)}.`]
    : []),
  ...mirrors.map(mirrorLine),
  ...warnings(unfinished),
];

const isStillEmbedding = ({ embeddings, warnings: unfinished }: Swept): boolean =>
  embeddings !== undefined && unfinished.length === 0 && embeddings.pending > 0 && embeddings.embedded > 0;

async function sweep(
  flags: Common & EmbedderFlags & LearnerFlags & { every?: number; mirrors?: string },
): Promise<void> {
  const run = async (custody: Custody): Promise<void> => {
    const once = async (): Promise<Swept> => {
      const swept = await custody.sweep();
      await show(flags, swept, sweptLines);
      return swept;
    };
    if (flags.every === undefined) {
      // One sweep waits only a few minutes for the embedder.
      while (isStillEmbedding(await once()));
      return;
    }
    const signal = interruption();
    // The backlog of a learner or an embedder would otherwise keep this sweep going.
    if (flags.learner || flags.embedder) signal.addEventListener("abort", () => void custody.close().catch(() => {}));
    while (!signal.aborted) {
      await once().catch((error: unknown) => {
        if (signal.aborted && hasCode(error, "closed")) return;
        if (!hasCode(error, "busy", "store-unavailable", "store-full", "outcome-unknown")) throw error;
        warn(`warning: this sweep failed, and the next will try again. ${error.message}`);
      });
      await sleep(flags.every, undefined, { signal }).catch(() => {});
    }
  };
  try {
    const onError = (error: unknown): void => warn(`warning: ${messageOf(error)}`);
    await changing(flags, run, {
      mirrors: await loadMirrors(flags.mirrors),
      learner: await loadLearner(flags),
      embedder: await preparedEmbedder(flags),
      onEmbedding: embeddingPrinter(),
      onError,
    });
  } finally {
    if (flags.mirrors || flags.learner || flags.embedder) exitOnceWritten();
  }
}

function interval(text: string): number {
  const span = parseSpan(text) ?? 0;
  if (span >= 1000 && span <= 7 * DAY) return span;
  throw new InvalidArgumentError("Give a span from 1s to 7d, such as 5m.");
}

export function register(program: Command): void {
  addCommand(program, "status", "Show alerts, counts, refusal rates, backlogs and the ledger's state")
    .option("--scope <scope>", "only this scope and those below it")
    .option("--since <time>", `count decisions from this day on: ${TIME}`)
    .option("--until <time>", "count decisions before this day")
    .action(status);
  withEmbedder(
    withLearner(addCommand(program, "sweep", "Open due incidents, expire what is old, and sign a checkpoint")),
  )
    .option(
      "--every <span>",
      "keep sweeping at this interval, such as 5m, even while the store is busy or unreachable",
      interval,
    )
    .option(...MIRRORS_OPTION)
    .action(sweep);
}
