import * as z from "zod";
import { type Call, type CallName, REQUESTS, type Results } from "../api/calls.js";
import type { Custody } from "../api/custody.js";
import { custodyOver } from "../api/facade.js";
import { bodyLimitOf, pathOf, tooLarge } from "../api/http.js";
import type { ActionOptions } from "../api/operations/define.js";
import { decode, jsonText } from "../core/decode.js";
import { CustodyError } from "../core/errors.js";
import { Connection } from "./connection.js";

export type { Conversation, Custody } from "../api/custody.js";
export { renderHits } from "../api/render.js";
export { CustodyError, type ErrorCode } from "../core/errors.js";

export interface ClientOptions extends ActionOptions {
  /** Where `custody serve` listens, such as `http://127.0.0.1:7431`. */
  url: string;
  token: string;
  /** How many milliseconds one attempt waits for an answer. Default: five minutes, as `verify` can take long. */
  timeout?: number;
  /** For how many milliseconds after its first failure a call is retried. Default: 10,000. */
  retryFor?: number;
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
});

function callOver(connection: Connection): Call {
  return async <Name extends CallName>(name: Name, input: unknown) => {
    // Decoded here too, because JSON would turn an invalid Date into null, and that means "since always".
    const body = jsonText(decode(REQUESTS[name], input, name), name, Infinity);
    if (Buffer.byteLength(body) > bodyLimitOf(name))
      throw new CustodyError("limit-exceeded", tooLarge(bodyLimitOf(name)));
    return (await connection.request(pathOf(name), body)) as Results[Name];
  };
}

/** The library's interface, against a server. A wrong URL or token fails here, and not at the first call. */
export async function connectCustody(options: ClientOptions): Promise<Custody> {
  const { url, token, timeout, retryFor } = decode(clientOptions, options, "connectCustody");
  const connection = new Connection(new URL(url), token, timeout, retryFor);
  try {
    await connection.request("/v1/me");
  } catch (error) {
    await connection.close();
    throw error;
  }
  return custodyOver(callOver(connection), () => connection.close(), options);
}
