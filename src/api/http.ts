import type { ErrorCode } from "../core/errors.js";
import type { TokenView } from "./tokens.js";

export const MIB = 1024 * 1024;

/** Past any of these a request is refused at once. Times are in milliseconds. */
export const HTTP_LIMITS = {
  bodyBytes: 8 * MIB,
  /** For the calls that carry events, or a plan's inputs or values. */
  largeBodyBytes: 64 * MIB,
  nesting: 128,
  jsonValues: 1_000_000,
  headersTime: 10_000,
  requestTime: 30_000,
  /** For the store to answer a health check. */
  healthTime: 2_000,
  connections: 10_000,
  /** For one token on one server, each second. */
  rate: 20_000,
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
