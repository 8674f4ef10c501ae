import * as z from "zod";
import type { ActionOptions } from "../api/operations.js";
import type { DraftModel } from "../drafts/index.js";
import type { StoreOptions } from "../engine/options.js";
import type { LogOptions } from "./logger-options.js";
import type { WebhookOptions } from "./webhook.js";

export const DEFAULT_PORT = 7431;

export interface ServerOptions extends StoreOptions, ActionOptions {
  /** The address to listen on. Default: 127.0.0.1. */
  bind?: string;
  /** 0 takes any free one. Default: 7431. */
  port?: number;
  /** The names that clients reach it by, besides `localhost` and addresses. */
  allowHosts?: readonly string[];
  /** Requests a second for each token. */
  rate?: number;
  /** Milliseconds in which a whole request must arrive. */
  requestTimeout?: number;
  /** Milliseconds between sweeps, or 0 for none. Default: five minutes. */
  sweepEvery?: number;
  /** Where the events of alerts are posted. */
  webhook?: WebhookOptions;
  /** Milliseconds between checks for alerts, and between attempts on a webhook that is down. Default: 5,000. */
  alertEvery?: number;
  /** Writes the prose of drafts. Default: templates. */
  model?: DraftModel;
  /** Default: nothing is logged. */
  log?: LogOptions;
}

/** The longest delay that a timer takes. */
const TIMER_LIMIT = 2 ** 31 - 1;

export const serverOptions = z.looseObject({
  bind: z.string().min(1).optional(),
  port: z.int().min(0).max(65_535).optional(),
  allowHosts: z.array(z.string()).optional(),
  rate: z.int().min(1).optional(),
  requestTimeout: z.int().min(1).max(TIMER_LIMIT).optional(),
  webhook: z.strictObject({ url: z.string(), secret: z.string() }).optional(),
  alertEvery: z.int().min(1).max(3_600_000).optional(),
  sweepEvery: z.int().min(0).max(TIMER_LIMIT).optional(),
});
