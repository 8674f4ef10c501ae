import type { ErrorCode } from "../core/errors.js";
import type { TokenView } from "./tokens.js";

export const MIB = 1024 * 1024;

/** The server refuses a request that is over one of these. */
export const HTTP_LIMITS = {
  /** A request's body. */
  bodyBytes: 8 * MIB,
  /** The body of a call that carries events, or a plan's inputs or values. */
  largeBodyBytes: 64 * MIB,
  /** Levels of JSON nesting. */
  nesting: 128,
  /** The JSON values in one body. */
  jsonValues: 1_000_000,
  /** Milliseconds for the headers to arrive. */
  headersTime: 10_000,
  /** Milliseconds for the whole request to arrive. */
  requestTime: 30_000,
  /** Milliseconds for the store to answer a health check. */
  healthTime: 2_000,
  /** Open connections. */
  connections: 10_000,
  /** Requests a second, for one token on one server. `--rate` changes it. */
  rate: 20_000,
  /** Requests a second, for an agent's token. */
  agentRate: 200,
} as const;

export const KEY_HEADER = "idempotency-key";
/** Says that an earlier request with this key may have reached a server. */
export const RESENT_HEADER = "idempotency-resent";

/** When a client sends a call again. The OpenAPI document lists these, for clients in other languages. */
export const RETRY_RULES = {
  /** Nothing was written, and the cause may pass. */
  codes: ["busy", "closed", "store-unavailable"] as readonly ErrorCode[],
  /** With these a server turns a retry away before it looks at it, which says nothing of the attempt before. */
  inconclusiveCodes: ["unauthenticated", "store-unavailable"] as readonly ErrorCode[],
  /** Of a proxy's own page, which cannot say whether the server behind it got the request. */
  gatewayStatuses: [502, 503, 504],
  /** In milliseconds. Unless the server names a pause, it doubles from the first to the longest. */
  firstPause: 50,
  longestPause: 2000,
};

/** A failure, as RFC 9457 has it. */
export interface Problem {
  title: string;
  status: number;
  code: ErrorCode | "internal";
  detail: string;
}

/** The answer of `GET /v1/me`. */
export interface Me extends TokenView {
  /** The calls that its role may make. */
  calls: string[];
  /** Why this server takes no writes, if it takes none. */
  readOnly?: string;
}
