import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { type Command, InvalidArgumentError, Option } from "commander";
import { HTTP_LIMITS } from "../../api/http.js";
import { CustodyError, codeOf } from "../../core/errors.js";
import { parseSpan } from "../../core/time.js";
import type { StoreOptions } from "../../engine/options.js";
import type { Server } from "../../server/index.js";
import type { WebhookOptions } from "../../server/webhook.js";
import { addCommand, type Common } from "../command.js";
import { type EmbedderFlags, embeddingPrinter, loadEmbedder, withEmbedder } from "../embedder.js";
import { show } from "../format.js";
import { type LearnerFlags, loadLearner, withLearner } from "../learner.js";
import { interruption, repeated, wholeNumber } from "../options.js";
import { optionsToCreate, policyToUse, withScratchStore } from "../stores.js";
import { warn } from "../terminal.js";
import { loadModel } from "./draft.js";
import { exitOnceWritten, loadMirrors, MIRRORS_OPTION } from "./mirrors.js";
import { addTokenCommands } from "./token.js";

interface Flags extends Common, EmbedderFlags, LearnerFlags {
  port?: number;
  bind?: string;
  allowHost?: string[];
  operations?: string;
  mirrors?: string;
  model?: string;
  sweepEvery?: number;
  rate?: number;
  quiet?: boolean;
  webhook?: string;
  temporary?: boolean;
  stopWithStdin?: boolean;
}

function pause(text: string): number {
  const span = text === "never" ? 0 : parseSpan(text);
  if (span === undefined) throw new InvalidArgumentError("Give a span such as 5m, or never.");
  return span;
}

/** The secret has no flag, since other users of the machine can read a command line. */
async function webhookOf({ webhook }: Flags): Promise<WebhookOptions | undefined> {
  const { CUSTODY_WEBHOOK_URL, CUSTODY_WEBHOOK_SECRET: given, CUSTODY_WEBHOOK_SECRET_FILE: file } = process.env;
  const url = webhook ?? (CUSTODY_WEBHOOK_URL || undefined);
  if (url === undefined) return undefined;
  if (given || !file) return { url, secret: given ?? "" };
  const secret = await readFile(file, "utf8").catch((error: unknown) => {
    throw new CustodyError(
      "invalid-input",
      `CUSTODY_WEBHOOK_SECRET_FILE cannot be read (${codeOf(error)}). Check the path.`,
    );
  });
  return { url, secret };
}

const greeting = ({ url, adminToken }: Omit<Server, "close">): string[] => [
  `Listening on ${url}`,
  ...(adminToken
    ? [
        "",
        "The admin token. Keep it now, as it is not shown again:",
        `  ${adminToken}`,
        "",
        `Console: ${url}/#token=${adminToken}`,
      ]
    : []),
];

/** Also aborts when standard input closes, which the system sees to however the process that holds it ends. */
function orEndOfInput(signal: AbortSignal): AbortSignal {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  signal.addEventListener("abort", abort);
  process.stdin.on("end", abort).on("error", abort).resume();
  return controller.signal;
}

async function serveStore(flags: Flags, storeOptions: () => Promise<StoreOptions>, stop: AbortSignal): Promise<void> {
  const { startServer } = await import("../../server/index.js");
  const { port, bind, rate, sweepEvery, operations, model } = flags;
  const loaded = {
    ...(operations && (await (await import("../../sdk/load-operations.js")).loadOperations(operations))),
    webhook: await webhookOf(flags),
    mirrors: await loadMirrors(flags.mirrors),
    learner: await loadLearner(flags),
    embedder: await loadEmbedder(flags),
    model: model === undefined ? undefined : await loadModel(model),
  };
  const { close, ...started } = await startServer({
    ...(await storeOptions()),
    ...loaded,
    onEmbedding: embeddingPrinter(),
    port,
    bind,
    rate,
    sweepEvery,
    allowHosts: flags.allowHost,
    actor: flags.actor ?? "server",
    log: { stream: process.stderr, level: flags.quiet ? "warn" : "info" },
  });
  try {
    if (bind && !/^(127\.|::1$|localhost$)/.test(bind))
      warn(`note: other machines can reach ${bind}, and this server speaks plain HTTP. Put TLS in front of it.`);
    if (started.readOnly) warn(`warning: ${started.readOnly}`);
    await show(flags, started, greeting);
    if (!stop.aborted) await once(stop, "abort");
  } finally {
    await close();
  }
}

async function serve(flags: Flags): Promise<void> {
  const stop = flags.stopWithStdin ? orEndOfInput(interruption()) : interruption();
  const serveTemporary = (scratch: StoreOptions): Promise<void> =>
    serveStore(flags, async () => ({ ...scratch, policy: await policyToUse(flags, undefined) }), stop);
  try {
    await (flags.temporary ? withScratchStore(serveTemporary) : serveStore(flags, () => optionsToCreate(flags), stop));
  } finally {
    if (flags.stopWithStdin) process.stdin.destroy();
  }
  if (flags.operations || flags.mirrors || flags.learner || flags.embedder) exitOnceWritten();
}

export function register(program: Command): void {
  withEmbedder(withLearner(addCommand(program, "serve", "Serve the HTTP API and the console")))
    .option("--port <number>", "the port, or 0 for any free one (default: 7431)", wholeNumber)
    .option("--bind <address>", "the address to listen on (default: 127.0.0.1)")
    .option(
      "--allow-host <name>",
      "a host name that clients reach it by, besides localhost and IP addresses; may be repeated",
      repeated,
    )
    .option("--operations <file>", "a module whose default export is { operations, host }")
    .option(...MIRRORS_OPTION)
    .option("--model <file>", "a module whose default export is an AI SDK model, for drafts")
    .option("--webhook <url>", "post alerts here, signed with $CUSTODY_WEBHOOK_SECRET (default: $CUSTODY_WEBHOOK_URL)")
    .option("--sweep-every <span>", "the pause between sweeps, or never; one runs at the start (default: 5m)", pause)
    .option("--rate <number>", `requests a second for each token (default: ${HTTP_LIMITS.rate})`, wholeNumber)
    .option("--quiet", "log only refusals and failures")
    .addOption(new Option("--temporary", "use a new store, and delete it on stopping").conflicts("store"))
    .option("--stop-with-stdin", "stop when standard input closes, as it does when the parent process ends")
    .action(serve);
  addTokenCommands(program);
}
