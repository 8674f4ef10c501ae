import * as z from "zod";
import { fieldPath } from "../core/field-paths.js";
import { name, paging, reason, scope, time, webUrl } from "../core/fields.js";
import type { NormalPolicy, SourceRule } from "../core/policy.js";
import { authorityRule, fieldClasses, givenClass, sourceRule } from "../core/policy-schema.js";
import { DAY } from "../core/time.js";
import { planRecord } from "./actions.js";
import { rule, verdict } from "./common.js";
import { named } from "./define.js";
import { incidentReport } from "./incidents.js";
import { memoryExplanation, memoryRecord } from "./memories.js";

export const inScope = z.strictObject({ scope: scope.optional() });
export type InScope = z.input<typeof inScope>;

export const grantInput = z.strictObject({
  tool: name,
  /** The grant holds in this scope and those below it. */
  scope,
  class: givenClass,
  /** Single values of a JSON result that have a class of their own, by path. */
  fields: fieldClasses.optional(),
  /** The path of who or what each element came from. Default: that of the tool's rule. */
  item: fieldPath.optional(),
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

const trustChange = named("TrustChange", () =>
  z.strictObject({
    id: z.string(),
    tool: z.string(),
    scope: z.string(),
    url: z.string().optional(),
    by: z.string(),
    reason: z.string(),
    at: z.string(),
    until: z.string().nullable(),
  }),
);

export const grantView = named("GrantView", () =>
  trustChange.unwrap().extend({
    class: z.string(),
    fields: z.record(z.string(), z.string()).optional(),
    item: z.string().optional(),
    revision: z.string().optional(),
    writes: z.boolean().optional(),
    status: z.enum(["active", "expired", "replaced", "withdrawn"]),
  }),
);
export type GrantView = z.output<typeof grantView>;

export const withdrawalView = named("WithdrawalView", () =>
  trustChange.unwrap().extend({
    incident: z.string(),
    status: z.enum(["active", "ended"]),
  }),
);
export type WithdrawalView = z.output<typeof withdrawalView>;

export const withdrawn = named("Withdrawn", () =>
  withdrawalView.unwrap().extend({
    report: incidentReport,
  }),
);
export type Withdrawn = z.output<typeof withdrawn>;

export const changedTool = named("ChangedTool", () =>
  z.strictObject({
    tool: z.string(),
    scope: z.string(),
    pinned: z.string(),
    latest: z.string(),
  }),
);
export type ChangedTool = z.output<typeof changedTool>;

export const sourceUse = named("SourceUse", () =>
  z.strictObject({
    tool: z.string(),
    class: z.string(),
    scopes: z.array(z.string()),
    results: z.int(),
    firstDay: z.string(),
    lastDay: z.string(),
  }),
);
export type SourceUse = z.output<typeof sourceUse>;

const storedRule: z.ZodType<SourceRule> = named("SourceRule", () =>
  sourceRule.extend({ withdrawn: z.string().optional() }),
);

const normalPolicy: z.ZodType<NormalPolicy> = named("NormalPolicy", () =>
  z.strictObject({
    authorities: z.record(z.string(), authorityRule),
    trusted: z.array(z.string()),
    sources: z.array(storedRule),
    notes: z.boolean(),
    evidenceDays: z.number(),
    mode: z.enum(["enforce", "observe"]),
  }),
);

export const trustList = named("TrustList", () =>
  z.strictObject({
    /** The policy's rules, and the classes that it trusts. */
    rules: z.array(storedRule),
    trusted: z.array(z.string()),
    grants: z.array(grantView),
    withdrawals: z.array(withdrawalView),
    /** Tools whose definition is no longer the pinned one. */
    changed: z.array(changedTool),
    /** Every tool that has been witnessed, by class, most used first. */
    seen: z.array(sourceUse),
  }),
);
export type TrustList = z.output<typeof trustList>;

export const policyView = named("PolicyView", () =>
  z.strictObject({
    digest: z.string(),
    policy: normalPolicy,
  }),
);
export type PolicyView = z.output<typeof policyView>;

export const authorityView = named("AuthorityView", () =>
  z.strictObject({
    name: z.string(),
    /** The classes that can establish it. */
    from: z.array(z.string()),
  }),
);

export const policyApplied = named("PolicyApplied", () =>
  policyView.unwrap().extend({
    changed: z.boolean(),
    /** Incidents opened for rules that say `withdrawn`. */
    incidents: z.array(z.string()),
  }),
);
export type PolicyApplied = z.output<typeof policyApplied>;

export const policyCheck = named("PolicyCheck", () =>
  z.strictObject({
    /** One for each path in `fields` or `item` that the newest recorded results of its tool do not have. */
    warnings: z.array(z.string()),
  }),
);
export type PolicyCheck = z.output<typeof policyCheck>;

export const policyDiff = named("PolicyDiff", () =>
  z.strictObject({
    replayed: z.int(),
    changed: z.int(),
    /** Results and quotes that other `fields` could not be tried on, as their text is gone. None gained trust. */
    unread: z.int().optional(),
    /** The changes by kind, most frequent first. `examples` are ledger entries, for `why`. */
    changes: z.array(
      z.strictObject({
        source: z.string(),
        claimedAuthority: z.string(),
        from: z.strictObject({ verdict, rule: rule.nullable() }),
        to: z.strictObject({ verdict, rule: rule.nullable() }),
        count: z.int(),
        examples: z.array(z.int()),
      }),
    ),
  }),
);
export type PolicyDiff = z.output<typeof policyDiff>;

/** How long an item waits in the queue before it expires. */
export const REVIEW_WINDOW = 14 * DAY;

export const reviewListInput = inScope.extend({ source: name.optional(), ...paging });
export type ReviewListInput = z.input<typeof reviewListInput>;

export const reviewGroup = named("ReviewGroup", () =>
  z.strictObject({
    source: z.string(),
    count: z.int(),
    /** How many of them are plans, if any are. Those are approved only by id. */
    plans: z.int().optional(),
    oldest: z.string(),
    /** When its oldest item leaves the queue undecided. */
    expires: z.string(),
  }),
);
export type ReviewGroup = z.output<typeof reviewGroup>;

export const reviewRecord = named("ReviewRecord", () =>
  memoryRecord.unwrap().extend({
    /** How many other waiting memories are equal to it. A decision on it decides them too. */
    copies: z.int().optional(),
    plan: planRecord.optional(),
  }),
);
/** A plan waits in the same shape as a memory: its `content` is its preview, and its `authority` is `action`. */
export type ReviewRecord = z.output<typeof reviewRecord>;

export const reviewItem = named("ReviewItem", () =>
  memoryExplanation.unwrap().extend({
    plan: planRecord.optional(),
    evidence: z.array(
      z.strictObject({ id: z.string(), tool: z.string().nullable(), class: z.string().nullable(), text: z.string() }),
    ),
  }),
);
/** A quarantined memory or a plan, with the witnessed text that led to it while that is still kept. */
export type ReviewItem = z.output<typeof reviewItem>;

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

export const reviewed = named("Reviewed", () =>
  z.strictObject({
    /** Memories and plans, each copy of an item included. */
    decided: z.int(),
    entry: z.int().nullable(),
  }),
);
export type Reviewed = z.output<typeof reviewed>;
