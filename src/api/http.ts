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
}
