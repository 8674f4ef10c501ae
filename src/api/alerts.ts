import * as z from "zod";
import { name, reason, scope } from "../core/fields.js";
import { version } from "./common.js";
import { named } from "./define.js";

export const ALERT_KINDS = [
  "ledger-failed",
  "refusals-jumped",
  "incident",
  "outcome-unknown",
  "tool-changed",
  "plan-held",
  "queue-ageing",
] as const;
export type AlertKind = (typeof ALERT_KINDS)[number];

export const alert = named("Alert", () =>
  z.strictObject({
    /** The same for as long as the cause is, in every process. */
    id: z.string(),
    /** Changes with what it covers. A dismissal that gives it fails if that has changed. */
    version,
    kind: z.enum(ALERT_KINDS),
    /** One line, made of fixed words and figures. */
    summary: z.string(),
    /** How many refusals, plans, tools or waiting items it is about. */
    count: z.int(),
    /** The newest ten of its plans, or its incident. */
    ids: z.array(z.string()),
    /** When the cause began, if that is known. For a jump in refusals, where to start a preview. */
    since: z.string().nullable(),
    /** Null unless an incident or a jump lies within one scope. */
    scope: z.string().nullable(),
    /** Up to ten of its sources. An event names only those that the policy or a grant names. */
    sources: z.array(z.string()),
    /** For a jump: of how many writes `count` were refused, and the share that is usual for the source. */
    jump: z.strictObject({ total: z.int(), usualRate: z.number(), isTool: z.boolean() }).optional(),
    /** For a failed check: the first ledger entry at fault, if it is known. */
    entry: z.int().optional(),
  }),
);
export type Alert = z.output<typeof alert>;

export const alertsInput = z.strictObject({ scope: scope.optional() });
export const dismissInput = z.strictObject({ id: name, version: version.optional(), reason });

/** What `onEvent` is given, and the body of a webhook. */
export interface AlertEvent {
  /** The same at each delivery, so that a repeat can be dropped. */
  id: string;
  /** `alert.updated` says that an open alert has come to cover more. */
  type: "alert.opened" | "alert.updated" | "alert.closed";
  timestamp: string;
  data: Alert & { closed?: "ended" | "dismissed" };
}

export const webhookStatus = named("WebhookStatus", () =>
  z.strictObject({
    /** Stands for the URL, which may hold a secret. */
    id: z.string(),
    /** Events that it has not taken yet, and when the oldest happened. */
    pending: z.int(),
    oldest: z.string().nullable(),
    /** Events that it will never get, because they waited too long or behind too many. */
    dropped: z.int(),
    lastDelivered: z.string().nullable(),
    /** Null again once nothing is pending. */
    lastError: z.strictObject({ at: z.string(), message: z.string() }).nullable(),
  }),
);
export type WebhookStatus = z.output<typeof webhookStatus>;
