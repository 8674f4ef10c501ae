import * as z from "zod";
import { fieldPath } from "../core/field-paths.js";
import { name, reason, scope, time, webUrl } from "../core/fields.js";
import type { NormalPolicy, SourceRule } from "../core/policy.js";
import { authorityRule, fieldClasses, givenClass, sourceRule } from "../core/policy-schema.js";
import { rule, verdict } from "./common.js";
import { named } from "./define.js";
import { incidentReport } from "./incidents.js";

export const inScope = z.strictObject({ scope: scope.optional() });
export type InScope = z.input<typeof inScope>;

export const grantInput = z.strictObject({
  tool: name,
  /** The grant holds in this scope and those below it. */
  scope,
  /** The class of its results. */
  class: givenClass,
  /** Single values of a JSON result that have a class of their own, by path. */
  fields: fieldClasses.optional(),
  /** The path of who or what each element came from. Default: that of the tool's rule. */
  item: fieldPath.optional(),
  /** Only calls to this origin and path, or below it. */
  url: webUrl.optional(),
  /** Only this revision of the tool. Any other is `unknown` until it is granted too. */
  revision: name.optional(),
  /** Its results may repeat what the model put in. */
  writes: z.boolean().optional(),
  /** A time, or a span from now such as `30d`. */
  expires: time.optional(),
  /** Grants nothing, and answers with the grant as it would be, and its warnings. */
  preview: z.boolean().optional(),
  reason,
});
export type GrantInput = z.input<typeof grantInput>;

export const withdrawInput = z.strictObject({
  tool: name,
  scope,
  /** Only calls to this origin and path, or below it. */
  url: webUrl.optional(),
  /** Since when the tool has been bad: a time, `now` or `always`. */
  since: time,
  /** Also withdraw clean quotes chosen after the tool entered their conversation. */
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
    status: z.enum(["active", "expired", "replaced", "withdrawn", "preview"]),
    /** In the answer of `grant`: one for each URL whose class, by the policy or a wider grant, it overrides. */
    warnings: z.array(z.string()).optional(),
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

const listedRule = named("ListedRule", () =>
  sourceRule.extend({
    withdrawn: z.string().optional(),
    /** The active grants that take its place in their scopes. Absent if there are none. */
    overriddenBy: z.array(z.strictObject({ grant: z.string(), scope: z.string() })).optional(),
  }),
);
export type ListedRule = z.output<typeof listedRule>;

const normalPolicy: z.ZodType<NormalPolicy> = named("NormalPolicy", () =>
  z.strictObject({
    authorities: z.record(z.string(), authorityRule),
    trusted: z.array(z.string()),
    sources: z.array(storedRule),
    provisional: z.array(z.string()).optional(),
    notes: z.boolean(),
    evidenceDays: z.number(),
    mode: z.enum(["enforce", "observe"]),
  }),
);

export const trustList = named("TrustList", () =>
  z.strictObject({
    /** The policy's rules, and the classes that it trusts. */
    rules: z.array(listedRule),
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

const suspension = {
  /** The provisional notes that it suspends, because it does not list their classes. Absent if there are none. */
  suspended: z.int().optional(),
  /** The suspended notes whose classes it lists again. */
  restored: z.int().optional(),
};

export const policyApplied = named("PolicyApplied", () =>
  policyView.unwrap().extend({
    changed: z.boolean(),
    ...suspension,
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

const ruling = z.strictObject({
  verdict,
  rule: rule.nullable(),
  /** Allowed as a provisional note. */
  provisional: z.boolean().optional(),
});

export const policyDiff = named("PolicyDiff", () =>
  z.strictObject({
    replayed: z.int(),
    ...suspension,
    changed: z.int(),
    /** Results and quotes that other `fields` could not be tried on, as their text is gone. None gained trust. */
    unread: z.int().optional(),
    /** The changes by kind, most frequent first. `examples` are ledger entries, for `why`. */
    changes: z.array(
      z.strictObject({
        source: z.string(),
        claimedAuthority: z.string(),
        from: ruling,
        to: ruling,
        count: z.int(),
        examples: z.array(z.int()),
      }),
    ),
  }),
);
export type PolicyDiff = z.output<typeof policyDiff>;
