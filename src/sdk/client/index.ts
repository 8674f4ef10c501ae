import * as z from "zod";
import { CALLS, type Call, type CallName } from "../../api/calls.js";
import type { Custody } from "../../api/custody.js";
import { HTTP_LIMITS, type Me } from "../../api/http.js";
import type { LearnerOptions } from "../../api/learning.js";
import type { MirrorOptions } from "../../api/mirrors.js";
import type { ActionOptions } from "../../api/operations.js";
import { SERVED_CALLS, type ServedName } from "../../api/served-calls.js";
import { decode, jsonText } from "../../core/decode.js";
import { CustodyError } from "../../core/errors.js";
import { warn } from "../../platform/warn.js";
import { custodyOver } from "../handle.js";
import { attachLearner, checkLearner } from "../learning/attach.js";
import { type Attached, attachMirrors } from "../mirrors/attach.js";
import { checkMirrors } from "../mirrors/check.js";
import { withTelemetry } from "../telemetry.js";
import { Connection } from "./connection.js";
import { pathOf, tooLarge } from "./protocol.js";
import { type Post, withServedOperations } from "./served-operations.js";

export type { Conversation, Custody } from "../../api/custody.js";
export type { Learner, Learnt } from "../../api/learning.js";
export { CustodyError, type ErrorCode } from "../../core/errors.js";
export { postgresHost } from "../hosts/postgres.js";
export { sqliteHost } from "../hosts/sqlite.js";
export { endpointLearner } from "../learning/endpoint.js";
export { defineOperation, guardTool } from "../operations/define.js";
export { renderHits } from "../render.js";

export interface ClientOptions extends ActionOptions, LearnerOptions, MirrorOptions {
  /** Where `custody serve` listens, such as `http://127.0.0.1:7431`. */
  url: string;
  /** From `custody token create`. */
  token: string;
  /** How many milliseconds one attempt waits for an answer. Default: five minutes, as `verify` can take long. */
  timeout?: number;
  /** For how many milliseconds after its first failure a call is retried. Default: 10,000. */
  retryFor?: number;
  /** Called with the failures of a mirror or the learner. Default: a process warning. */
  onError?: (error: unknown) => void;
}

const clientOptions = z.strictObject({
  url: z.url({ protocol: /^https?$/, error: "must be the server's URL, such as http://127.0.0.1:7431" }),
  token: z
    .string({ error: 'must be a token, which "custody token create" makes' })
    .trim()
    .regex(/^[!-~]+$/, 'must be a token, which "custody token create" makes'),
  timeout: z.int().min(1).max(86_400_000).default(300_000),
  retryFor: z.int().min(0).default(10_000),
  operations: z.unknown().optional(),
  host: z.unknown().optional(),
  mirrors: z.unknown().optional(),
  learner: z.unknown().optional(),
  embedder: z
    .undefined({
      error: "is the server's to choose, for all its clients. Start it with: custody serve --embedder local",
    })
    .optional(),
  onEvent: z
    .undefined({ error: "needs the store itself. For a server's alerts, start it with: custody serve --webhook URL" })
    .optional(),
  onError: z.custom((value) => typeof value === "function", "must be a function").optional(),
});

const DECLARATIONS = { ...CALLS, ...SERVED_CALLS };

function postOver(connection: Connection): Post {
  return async <Result>(call: CallName | ServedName, input: unknown) => {
    const body = jsonText(input, `The input of ${call}`, Infinity);
    const limit = DECLARATIONS[call].bodyLimit ?? HTTP_LIMITS.bodyBytes;
    if (Buffer.byteLength(body) > limit) throw new CustodyError("limit-exceeded", tooLarge(limit));
    return (await connection.request(pathOf(call), body)) as Result;
  };
}

/** The library's interface, against a server. A wrong URL or token fails here, and not at the first call. */
export async function connectCustody(options: ClientOptions): Promise<Custody> {
  const { url, token, timeout, retryFor } = decode(clientOptions, options, "connectCustody");
  const mirrors = checkMirrors(options.mirrors, "connectCustody");
  const { onError = warn } = options;
  const learner = attachLearner(checkLearner(options.learner, "connectCustody"), onError);
  const connection = new Connection(new URL(url), token, timeout, retryFor);
  const post = postOver(connection);
  // Decoded here too, because JSON would turn an invalid Date into null, and that means "since always".
  const call: Call = async (name, input) => post(name, decode(CALLS[name].input, input, name));
  let attached: Attached | undefined;
  async function close(): Promise<void> {
    if (options.learner) await learner.close();
    if (mirrors.length > 0) await attached?.close();
    await connection.close();
  }
  try {
    const { calls } = (await connection.request("/v1/me")) as Me;
    attached = await attachMirrors(call, mirrors, { onError });
    const measured = withTelemetry(learner.around(attached.around(call)), "client");
    const custody = custodyOver(measured, close, options, learner);
    const isServed = !options.operations && calls.includes("operations.tools");
    return isServed ? await withServedOperations(custody, withTelemetry(post, "client")) : custody;
  } catch (error) {
    await close();
    throw error;
  }
}
