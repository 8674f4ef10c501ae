import { type AddressInfo, isIP, isIPv6 } from "node:net";
import type { FastifyBaseLogger, FastifyInstance } from "fastify";
import type { Custody } from "../api/custody.js";
import { decode } from "../core/decode.js";
import { CustodyError, hasCode, messageOf } from "../core/errors.js";
import { DAY } from "../core/time.js";
import { CHECK_EVERY } from "../engine/alerts/feed.js";
import type { Engine } from "../engine/engine.js";
import { repeat } from "../platform/repeat.js";
import { custodyOver } from "../sdk/handle.js";
import { attachLearner, checkLearner } from "../sdk/learning/attach.js";
import { keepLearning } from "../sdk/learning/poll.js";
import { openWithMirrors } from "../sdk/open-with-mirrors.js";
import { setUpApp } from "./app.js";
import { createFastify } from "./create-fastify.js";
import { failureFields } from "./logger-options.js";
import { type BackgroundTask, Metrics } from "./metrics.js";
import { DEFAULT_PORT, type ServerOptions, serverOptions } from "./options.js";
import { checkWebhook, startSending } from "./webhook.js";

export type { ServerOptions } from "./options.js";

export interface Server {
  url: string;
  /** Only for the one start that found a store which never had an admin's token. */
  adminToken?: string;
  /** Why it takes no writes, if it started that way. */
  readOnly?: string;
  /** Stops listening, answers the requests in flight, and signs a checkpoint. */
  close(): Promise<void>;
}

const SWEEP_EVERY = 5 * 60_000;
const FIRST_VERIFY = 30 * 60_000;
const SHUTDOWN_GRACE = 8000;

async function listen(app: FastifyInstance, host: string, port: number): Promise<string> {
  await app.ready();
  await app.listen({ host, port }).catch((cause: unknown) => {
    const message = `Cannot listen on ${host}, port ${port}: ${messageOf(cause)}. Choose another --port or --bind.`;
    throw new CustodyError("invalid-input", message, { cause });
  });
  const reachable = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : isIPv6(host) ? `[${host}]` : host;
  return `http://${reachable}:${(app.server.address() as AddressInfo).port}`;
}

async function firstAdminToken(engine: Engine): Promise<string | undefined> {
  try {
    return (await engine.as()("tokens.create", { name: "admin", role: "admin", first: true })).token;
  } catch (error) {
    if (hasCode(error, "conflict", "store-read-only")) return undefined;
    throw error;
  }
}

async function sweep(custody: Custody, log: FastifyBaseLogger): Promise<void> {
  const { expired, incidents } = await custody.sweep();
  const recovered = custody.actions.tools().length > 0 ? await custody.actions.recover() : [];
  log.info({ event: "sweep", ...expired, incidents, recovered: recovered.length });
}

/** `custody verify` cannot write, so a server that is to tell of a damaged store must find the damage itself. */
function verifyDaily(custody: Custody, firstPause: number, report: (error: unknown) => void): () => void {
  const verify = (): void => {
    timer = setTimeout(verify, DAY).unref();
    custody.verify().catch(report);
  };
  let timer = setTimeout(verify, firstPause).unref();
  return () => clearTimeout(timer);
}

async function drain(app: FastifyInstance): Promise<void> {
  // Node closes only the connections that are idle at this moment, and would keep the rest alive after their answers.
  const reaper = setInterval(() => app.server.closeIdleConnections(), 20);
  const deadline = setTimeout(() => app.server.closeAllConnections(), SHUTDOWN_GRACE);
  await app.close();
  clearInterval(reaper);
  clearTimeout(deadline);
}

export async function startServer(options: ServerOptions = {}): Promise<Server> {
  decode(serverOptions, options, "serve");
  const {
    bind = "127.0.0.1",
    port = DEFAULT_PORT,
    sweepEvery = SWEEP_EVERY,
    alertEvery = CHECK_EVERY,
    log,
    ...rest
  } = options;
  const { allowHosts = [], rate, requestTimeout, model, operations, host, webhook: givenWebhook, ...store } = rest;
  const webhook = givenWebhook && checkWebhook(givenWebhook);
  const metrics = new Metrics();
  const app = createFastify(options, metrics);
  const failureOf = (task: BackgroundTask) => (error: unknown) => {
    metrics.failed(task);
    // No request is behind these, so the message of one of our own errors quotes none.
    const detail = error instanceof CustodyError ? error.message : undefined;
    app.log.error({ event: `${task}-failed`, ...failureFields(error), detail });
  };
  const learner = attachLearner(checkLearner(options.learner, "serve"), failureOf("learning"));
  const engine = await openWithMirrors({ actor: "server", onError: failureOf("upkeep"), ...store }, "read-only");
  const readOnly = engine.whyReadOnly();
  let stopSweeping: (() => Promise<void>) | undefined;
  let stopLearning: (() => Promise<void>) | undefined;
  let stopSending: (() => Promise<void>) | undefined;
  let stopVerifying: (() => void) | undefined;
  let closing: Promise<void> | undefined;

  async function close(): Promise<void> {
    engine.windDown();
    stopVerifying?.();
    await Promise.all([drain(app), stopSweeping?.(), stopLearning?.(), stopSending?.(), learner.close()]);
    await engine.close();
  }

  try {
    // Without the learner, whose backlog must not hold up the next sweep.
    const own = custodyOver(engine.as(), engine.close, { operations, host });
    const names = isIP(bind) ? allowHosts : [...allowHosts, bind];
    const as: Engine["as"] = (caller) => learner.around(engine.as(caller));
    setUpApp(app, { ...engine, as }, { ...options, allowHosts: names }, metrics);
    await engine.alerts.watch(options.onEvent, alertEvery);
    if (webhook) {
      stopSending = await startSending(webhook, engine.alerts, alertEvery, failureOf("webhook"));
      // A damaged store can be served only read-only, and that news must not wait.
      stopVerifying = verifyDaily(own, readOnly ? 0 : FIRST_VERIFY, failureOf("verify"));
    }
    const url = await listen(app, bind, port);
    // Last, so that a start that fails does not use up the one showing.
    const adminToken = await firstAdminToken(engine);
    stopSweeping = repeat(readOnly ? 0 : sweepEvery, () => sweep(own, app.log).catch(failureOf("sweep")));
    if (options.learner && !readOnly)
      stopLearning = keepLearning(custodyOver(as(), engine.close), {}, failureOf("learning"));
    return { url, adminToken, readOnly, close: () => (closing ??= close()) };
  } catch (error) {
    await close();
    throw error;
  }
}
