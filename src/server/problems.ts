import { STATUS_CODES } from "node:http";
import type { Socket } from "node:net";
import type { FastifyError, FastifyReply } from "fastify";
import type { Problem } from "../api/http.js";
import { CustodyError, type ErrorCode } from "../core/errors.js";
import { tooLarge } from "../sdk/client/protocol.js";

export const PROBLEM_TYPE = "application/problem+json";

export const STATUS_OF: Record<ErrorCode, number> = {
  "invalid-input": 400,
  "invalid-policy": 400,
  unauthenticated: 401,
  forbidden: 403,
  "not-found": 404,
  conflict: 409,
  "stale-policy": 409,
  "limit-exceeded": 413,
  "signing-key": 500,
  "ledger-mismatch": 500,
  "store-version": 500,
  "outcome-unknown": 500,
  "learner-failed": 500,
  "embedder-failed": 500,
  busy: 503,
  closed: 503,
  "store-unavailable": 503,
  "store-read-only": 503,
  "store-full": 507,
};

/** A refusal that HTTP has a more exact status for than its code gives. */
export class HttpRefusal extends CustodyError {
  readonly status: number;

  constructor(status: number, code: ErrorCode, message: string) {
    super(code, message);
    this.status = status;
  }
}

const problem = (status: number, code: Problem["code"], detail: string): Problem => ({
  title: STATUS_CODES[status] as string,
  status,
  code,
  detail,
});

export function problemOf(error: unknown, bodyLimit: number): Problem {
  if (error instanceof CustodyError)
    return problem(error instanceof HttpRefusal ? error.status : STATUS_OF[error.code], error.code, error.message);
  const { code, statusCode = 500, message } = error as FastifyError;
  if (code === "FST_ERR_CTP_BODY_TOO_LARGE") return problem(413, "limit-exceeded", tooLarge(bodyLimit));
  if (code === "ECONNRESET" || (code?.startsWith?.("FST_") && statusCode < 500))
    return problem(Math.min(statusCode, 499), "invalid-input", `The request could not be read: ${message}.`);
  return problem(500, "internal", "The server failed, and the call may or may not have taken effect. See its log.");
}

export function sendProblem(reply: FastifyReply, body: Problem): void {
  if (body.status === 401) reply.header("www-authenticate", "Bearer");
  if (body.status === 429 || body.status === 503) reply.header("retry-after", "1");
  reply.code(body.status).type(PROBLEM_TYPE).send(JSON.stringify(body));
}

const UNREADABLE: Record<string, Problem> = {
  ERR_HTTP_REQUEST_TIMEOUT: problem(
    408,
    "limit-exceeded",
    "The request took too long to arrive. Send it without pauses.",
  ),
  HPE_HEADER_OVERFLOW: problem(431, "limit-exceeded", "The request's headers are too long. Send fewer."),
};

/** Answers what Node's HTTP parser gave up on, and returns the status if anyone was there to hear it. */
export function refuseConnection(error: { code?: string }, socket: Socket): number | undefined {
  if (error.code === "ECONNRESET" || !socket.writable) return void socket.destroy();
  const refusal = UNREADABLE[error.code ?? ""] ?? problem(400, "invalid-input", "This port speaks plain HTTP/1.1.");
  const body = JSON.stringify(refusal);
  const head = `HTTP/1.1 ${refusal.status} ${refusal.title}\r\nconnection: close\r\ncontent-type: ${PROBLEM_TYPE}`;
  socket.write(`${head}\r\ncontent-length: ${body.length}\r\n\r\n${body}`);
  socket.destroySoon();
  return refusal.status;
}
