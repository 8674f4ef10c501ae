import * as z from "zod";
import { name, paging, reason, scope, time, webUrl } from "../core/fields.js";
import type { NormalPolicy, SourceRule } from "../core/policy.js";
import { givenClass } from "../core/policy-schema.js";
import { DAY } from "../core/time.js";
import type { Rule, Verdict } from "../core/vocabulary.js";
import type { PlanRecord } from "./actions.js";
import type { IncidentReport } from "./incidents.js";
import type { MemoryExplanation, MemoryRecord } from "./memories.js";

export const inScope = z.strictObject({ scope: scope.optional() });
export type InScope = z.input<typeof inScope>;

export const grantInput = z.strictObject({
  tool: name,
  /** The grant holds in this scope and those below it. */
  scope,
  class: givenClass,
  url: webUrl.optional(),
  /** Only this revision of the tool. Any other is `unknown` until it is granted too. */
  revision: name.optional(),
  writes: z.boolean().optional(),
  /** A time, or a span from now such as `30d`. */
  expires: time.optional(),
  reason,
});
export type GrantInput = z.input<typeof grantInput>;

export const withdrawInput = z.strictObject({
  tool: name,
  scope,
  url: webUrl.optional(),
  /** Since when the tool has been bad: a time, `now` or `always`. */
  since: time,
  strict: z.boolean().optional(),
  reason,
});
export type WithdrawInput = z.input<typeof withdrawInput>;

export const pinInput = z.strictObject({
  scope,
  tools: z.array(z.strictObject({ tool: name, revision: name })).max(10_000),
});
export type PinInput = z.input<typeof pinInput>;

interface TrustChange {
  id: string;
  tool: string;
  scope: string;
  url?: string;
  by: string;
  reason: string;
  at: string;
  until: string | null;
}

export interface GrantView extends TrustChange {
  class: string;
  revision?: string;
  writes?: boolean;
  status: "active" | "expired" | "replaced" | "withdrawn";
}

export interface WithdrawalView extends TrustChange {
  incident: string;
  status: "active" | "ended";
}

export interface Withdrawn extends WithdrawalView {
  report: IncidentReport;
}

export interface ChangedTool {
  tool: string;
  scope: string;
  pinned: string;
  latest: string;
}

export interface SourceUse {
  tool: string;
  class: string;
  scopes: string[];
  results: number;
  firstDay: string;
  lastDay: string;
}

export interface TrustList {
  /** The policy's rules, and the classes that it trusts. */
  rules: SourceRule[];
  trusted: string[];
  grants: GrantView[];
  withdrawals: WithdrawalView[];
  /** Tools whose definition is no longer the pinned one. */
  changed: ChangedTool[];
  /** Every tool that has been witnessed, by class, most used first. */
  seen: SourceUse[];
}

export interface PolicyView {
  digest: string;
  policy: NormalPolicy;
}

export interface PolicyApplied extends PolicyView {
  changed: boolean;
  /** Incidents opened for rules that say `withdrawn`. */
  incidents: string[];
}

export interface PolicyDiff {
  replayed: number;
  changed: number;
  /** The changes by kind, most frequent first. `examples` are ledger entries, for `why`. */
  changes: {
    source: string;
    claimedAuthority: string;
    from: { verdict: Verdict; rule: Rule | null };
    to: { verdict: Verdict; rule: Rule | null };
    count: number;
    examples: number[];
  }[];
}

/** How long an item waits in the queue before it expires. */
export const REVIEW_WINDOW = 14 * DAY;

export const reviewListInput = inScope.extend({ source: name.optional(), ...paging });
export type ReviewListInput = z.input<typeof reviewListInput>;

export interface ReviewGroup {
  source: string;
  count: number;
  /** How many of them are plans, if any are. Those are approved only by id. */
  plans?: number;
  oldest: string;
  /** When its oldest item leaves the queue undecided. */
  expires: string;
}

/** A plan waits in the same shape as a memory: its `content` is its preview, and its `authority` is `action`. */
export interface ReviewRecord extends MemoryRecord {
  plan?: PlanRecord;
}

/** A quarantined memory or a plan, with the witnessed text that led to it while that is still kept. */
export interface ReviewItem extends MemoryExplanation {
  plan?: PlanRecord;
  evidence: { id: string; tool: string | null; class: string | null; text: string }[];
}

export const reviewDecision = z.strictObject({
  /** Either these items, */
  ids: z.array(name).min(1).max(10_000).optional(),
  /** or every waiting memory of this source (and, to reject, its plans too), */
  source: name.optional(),
  /** optionally only in this scope and below, */
  scope: scope.optional(),
  /** and only up to this id, so that nothing that arrived after the reviewer looked is swept in. */
  through: name.optional(),
  reason,
});
export type ReviewDecision = z.input<typeof reviewDecision>;

export interface Reviewed {
  decided: number;
  entry: number | null;
}
