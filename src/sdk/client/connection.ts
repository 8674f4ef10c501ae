import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { KEY_HEADER, type Problem, RESENT_HEADER, RETRY_RULES } from "../../api/http.js";
import { CustodyError, hasCode } from "../../core/errors.js";
import { type Answer, type Broken, Transport } from "./transport.js";

interface Failure {
  error: CustodyError;
  /** Whether another attempt might fare better. */
  passing: boolean;
  /** Whether the call may have taken effect all the same. */
  inDoubt: boolean;
  wait?: number;
}

const { codes, inconclusiveCodes, gatewayStatuses, firstPause, longestPause } = RETRY_RULES;

function jsonOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function failureOf(origin: string, outcome: Answer | Broken): Failure {
  if ("error" in outcome) {
    const { error: cause, sent } = outcome;
    const message = `The server at ${origin} did not answer (${cause.message || cause.code}). Check the URL, and that it runs.`;
    const passing = !/CERT|SIGNATURE|^ERR_(TLS|SSL)|^EPROTO$|^HPE_/.test(cause.code ?? "");
    return { error: new CustodyError("store-unavailable", message, { cause }), passing, inDoubt: sent && passing };
  }
  const { status, text, retryAfter } = outcome;
  const wait = Number(retryAfter) * 1000 || undefined;
  const { code, detail } = (jsonOf(text) ?? {}) as Partial<Problem>;
  if (typeof code === "string" && typeof detail === "string") {
    const error = new CustodyError(code === "internal" ? "outcome-unknown" : code, detail);
    return { error, passing: hasCode(error, ...codes), inDoubt: false, wait };
  }
  const gateway = gatewayStatuses.includes(status);
  const message = `${origin} answered with status ${status}, and not as "custody serve" does. Check the URL and any proxy.`;
  return {
    error: new CustodyError("store-unavailable", message),
    passing: gateway || status === 429,
    inDoubt: gateway,
    wait,
  };
}

/** Requests to a server as one token, retried for as long as that is safe. */
export class Connection {
  private readonly transport: Transport;
  private readonly origin: string;
  private readonly authorization: string;
  private readonly retryFor: number;
  private readonly inFlight = new Set<Promise<unknown>>();
  private closing: Promise<void> | undefined;

  constructor(url: URL, token: string, timeout: number, retryFor: number) {
    this.transport = new Transport(url, timeout);
    this.origin = url.origin;
    this.authorization = `Bearer ${token}`;
    this.retryFor = retryFor;
  }

  /** A POST if there is a body. */
  async request(path: string, body?: string): Promise<unknown> {
    if (this.closing) throw new CustodyError("closed", "This client has been closed. Connect again.");
    const attempts = this.attempts(path, body);
    this.inFlight.add(attempts);
    try {
      return await attempts;
    } finally {
      this.inFlight.delete(attempts);
    }
  }

  private async attempts(path: string, body: string | undefined): Promise<unknown> {
    const headers = ["authorization", this.authorization, "content-type", "application/json", KEY_HEADER, randomUUID()];
    let mayHaveRun = false;
    let deadline: number | undefined;
    for (let pause = firstPause; ; pause = Math.min(2 * pause, longestPause)) {
      const outcome = await this.transport.send(path, mayHaveRun ? [...headers, RESENT_HEADER, "true"] : headers, body);
      const result = "status" in outcome && outcome.status === 200 ? jsonOf(outcome.text) : undefined;
      if (result !== undefined) return result;

      const { error, passing, inDoubt, wait = pause } = failureOf(this.origin, outcome);
      mayHaveRun ||= inDoubt && body !== undefined;
      if (!passing && !(mayHaveRun && hasCode(error, ...inconclusiveCodes))) throw error;
      deadline ??= performance.now() + this.retryFor;
      const left = deadline - performance.now();
      if (left <= 0 || !passing) {
        if (!mayHaveRun) throw error;
        throw new CustodyError("outcome-unknown", `The call may or may not have taken effect. ${error.message}`, {
          cause: error,
        });
      }
      await sleep(Math.min(left, wait * (1 + Math.random() / 2)));
    }
  }

  close(): Promise<void> {
    this.closing ??= Promise.allSettled(this.inFlight).then(() => this.transport.close());
    return this.closing;
  }
}
