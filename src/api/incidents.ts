import * as z from "zod";
import { name, paging, reason, scope, time, webUrl } from "../core/fields.js";
import { LIMITS } from "../core/limits.js";
import { planRecord } from "./actions.js";
import { version } from "./common.js";
import { named } from "./define.js";
import { memoryRecord } from "./memories.js";
import { outsideCopies } from "./mirrors.js";

/** Every field that is given must match. */
export const sourceSelector = z.strictObject({
  /** Results of this tool. All the selecting fields that you give must match. */
  tool: name.optional(),
  /** Only this revision of the tool. */
  revision: name.optional(),
  /** Calls to this origin and path, or below it. */
  url: webUrl.optional(),
  /** With `tool`: only the elements of its results that have this item, or lack one. */
  item: name.optional(),
  /** Events of this agent. */
  agent: name.optional(),
  /** Events of this conversation. */
  conversation: name.optional(),
  /** The ids of memories or events. */
  id: z.union([name, z.array(name).min(1).max(LIMITS.idsPerCall)]).optional(),
  /** Where the source was used: this scope and those below it. Descendants are withdrawn in every scope. */
  scope: scope.optional(),
});
export type SourceSelector = z.input<typeof sourceSelector>;

const window = {
  /** When the source went bad. `null` or `always` for no start. */
  since: time.nullish(),
  /** When it was fixed (not included). `null` or `never` for no end. */
  until: time.nullish(),
  /** Also withdraw exposed records: clean quotes chosen after the bad source entered their conversation. */
  strict: z.boolean().optional(),
};

export const reportOptions = {
  /** How many records of each kind the report lists. Default: 20. */
  limit: z.int().min(0).max(10_000).optional(),
};

const change = {
  /** Why, for the ledger. Needed unless this is a preview. */
  reason: reason.optional(),
  /** Report what would happen, and change nothing. */
  preview: z.boolean().optional(),
  /** Whether a preview works out `growth`. Default: true. */
  growth: z.boolean().optional(),
  ...reportOptions,
};

export const revokeInput = sourceSelector.extend({ ...window, ...change });
export type RevokeInput = z.input<typeof revokeInput>;

export const onVersion = {
  /** The incident's `version` as you read it. If someone has changed it since, the call fails with `conflict`. */
  version: version.optional(),
};

/** A field that is left out stays as it is. */
export const amendOptions = z.strictObject({ ...window, ...change, ...onVersion });
export type AmendOptions = z.input<typeof amendOptions>;

export const graphInput = sourceSelector.extend({
  ...window,
  /** An incident, in place of a selector. `since` and `until` override its window. */
  incident: name.optional(),
  /** Past this many records, those of one scope, status and generation are folded together. Default: 60. */
  foldAbove: z.int().min(0).max(2000).optional(),
});
export type GraphInput = z.input<typeof graphInput>;

export const recordsInput = graphInput.extend({
  /** The figure of a report or a preview whose records are wanted. */
  count: z
    .enum(["roots", "revoked", "exposed", "restored", "preserved", "releasable", "released", "actions"])
    .optional(),
  /** In place of `count`: the ids of some nodes of the graph that the other fields draw. */
  nodes: z.array(z.string().max(2000)).min(1).max(5000).optional(),
  /** Only those in exactly this scope, as a row of a report's `scopes` counts them. */
  inScope: scope.optional(),
  ...paging,
});
export type RecordsInput = z.input<typeof recordsInput>;

export const incidentSummary = named("IncidentSummary", () =>
  z.strictObject({
    id: z.string(),
    status: z.enum(["standing", "lifted"]),
    /** Changes with each amendment. Pass it to `amend` and `lift`. */
    version,
    selector: sourceSelector,
    since: z.string().nullable(),
    until: z.string().nullable(),
    strict: z.boolean(),
    reason: z.string(),
    by: z.string(),
    openedAt: z.string(),
    history: z.array(
      z.strictObject({
        change: z.enum(["opened", "amended", "lifted"]),
        at: z.string(),
        by: z.string(),
        reason: z.string(),
        since: z.string().nullable(),
        until: z.string().nullable(),
        /** Absent for a change that 0.1.0 made. */
        strict: z.boolean().optional(),
      }),
    ),
  }),
);
export type IncidentSummary = z.output<typeof incidentSummary>;

export const reachedPlan = named("ReachedPlan", () =>
  planRecord.unwrap().extend({
    /** For an applied plan: why its latest undo failed, or why none can be tried. */
    undoFailure: z.string().nullable(),
  }),
);
export type ReachedPlan = z.output<typeof reachedPlan>;

export const damage = named("Damage", () =>
  z.strictObject({
    selector: sourceSelector,
    since: z.string().nullable(),
    until: z.string().nullable(),
    strict: z.boolean(),
    /** How many records the selector itself matched. */
    roots: z.int(),
    /** Memories that it withdraws. */
    revoked: z.int(),
    /** Memories of the whole store that no incident or erasure reaches. */
    preserved: z.int(),
    /** Retrievals that came back without an id. What was written after them could not be traced. */
    unresolved: z.int(),
    /** Clean quotes chosen after the bad source entered their conversation. They are kept unless `strict`. */
    exposed: z.int(),
    /** Older values that are current again. */
    restored: z.int(),
    /** The scopes touched. Those outside the caller's are summed under a `scope` of `null`. */
    scopes: z.array(
      z.strictObject({ scope: z.string().nullable(), revoked: z.int(), exposed: z.int(), actions: z.int() }),
    ),
    /** The plans that relied on a revoked record, newest first. */
    actions: z.array(z.string()),
    /** How many of those have each status now. */
    actionStatuses: z.array(z.strictObject({ status: planRecord.unwrap().shape.status, count: z.int() })),
    /** The newest of each kind, with their current status. */
    records: z.strictObject({
      revoked: z.array(memoryRecord),
      exposed: z.array(memoryRecord),
      restored: z.array(memoryRecord),
      actions: z.array(reachedPlan),
    }),
    /** In a preview: what an earlier `since` would withdraw. */
    growth: z.array(z.strictObject({ since: z.string().nullable(), revoked: z.int() })).optional(),
    warnings: z.array(z.string()),
  }),
);
export type Damage = z.output<typeof damage>;

export const incidentReport = named("IncidentReport", () =>
  incidentSummary
    .unwrap()
    .extend(damage.unwrap().shape)
    .extend({
      /** Of `revoked`, the memories that no other incident or erasure reaches. A lift releases them. */
      releasable: z.int(),
      preview: z.literal(false),
    }),
);
/** For a lifted incident, the figures are those of the moment before the lift. */
export type IncidentReport = z.output<typeof incidentReport>;

export const incidentPreview = named("IncidentPreview", () =>
  damage.unwrap().extend({
    /** The other open incidents on this source, or some of its records, in any window. */
    standing: z.array(incidentSummary),
    /** For an amendment: the incident as it is now. */
    amends: incidentSummary.optional(),
    /** For an amendment: the memories that nothing would withhold any longer. */
    released: z.int().optional(),
    preview: z.literal(true),
  }),
);
export type IncidentPreview = z.output<typeof incidentPreview>;

export const lifted = named("Lifted", () =>
  incidentSummary.unwrap().extend({
    /** Memories that no incident reaches any longer. */
    released: z.int(),
    /** Memories that another incident, or an erasure, still reaches. */
    stillRevoked: z.int(),
  }),
);
export type Lifted = z.output<typeof lifted>;

export const activity = named("Activity", () =>
  z.strictObject({
    /** Equal spans from the source's first use to its last. */
    buckets: z.array(z.strictObject({ start: z.string(), end: z.string(), events: z.int() })),
    /** Events imported with no time, which fall in every window. */
    undated: z.int(),
  }),
);
export type Activity = z.output<typeof activity>;

export const lineageGraph = named("LineageGraph", () =>
  z.strictObject({
    nodes: z.array(
      z.strictObject({
        /** A record's id, or a made-up one for a source or a fold. */
        id: z.string(),
        kind: z.enum(["source", "memory", "plan"]),
        /** `null` outside the caller's scopes. */
        scope: z.string().nullable(),
        label: z.string(),
        /** For memories. */
        status: z.string().optional(),
        /** How many records it stands for. */
        count: z.int(),
      }),
    ),
    edges: z.array(z.strictObject({ from: z.string(), to: z.string(), count: z.int() })),
    folded: z.boolean(),
  }),
);
/** It follows the newest 2,000 root events. Any others are counted in a node with the id `untraced`. */
export type LineageGraph = z.output<typeof lineageGraph>;

export const countedEvent = named("CountedEvent", () =>
  z.strictObject({
    id: z.string(),
    /** Its tool, or else its kind. */
    source: z.string(),
    url: z.string().nullable(),
    scope: z.string(),
    agent: z.string().nullable(),
    conversation: z.string().nullable(),
    at: z.string().nullable(),
  }),
);
export type CountedEvent = z.output<typeof countedEvent>;

export const countedRecords = named("CountedRecords", () =>
  z.strictObject({
    /** How many there are on all pages. */
    total: z.int(),
    /** How many more are counted, outside the caller's scopes. */
    elsewhere: z.int(),
    memories: z.array(memoryRecord),
    actions: z.array(reachedPlan),
    events: z.array(countedEvent),
    /** Pass it as `after` for the next page. `null` on the last. */
    next: z.string().nullable(),
  }),
);
/** One page of the records behind a figure, newest first, with their current status. */
export type CountedRecords = z.output<typeof countedRecords>;

export const eraseInput = z.strictObject({
  /** Everything of this user. */
  user: name.optional(),
  /** Everything that was witnessed, written or learnt in this conversation. */
  conversation: name.optional(),
  /** Alone, erases the scope and those below it. With `user` or `conversation`, narrows them. */
  scope: scope.optional(),
  /** These memories with their equal copies, or these events with their quotes. */
  id: sourceSelector.shape.id,
  /** Also destroy everything that derives from it, whoever it belongs to. */
  deep: z.boolean().optional(),
  /** Why, for the ledger. Needed unless this is a preview. */
  reason: reason.optional(),
  /** Report what would happen, and change nothing. */
  preview: z.boolean().optional(),
  /** A preview's `version`. If the erasure would now reach other records, it fails with `conflict`. */
  version: version.optional(),
});
export type EraseInput = z.input<typeof eraseInput>;

export const erasureReceipt = named("ErasureReceipt", () =>
  z.strictObject({
    preview: z.boolean(),
    /** The ledger entry that proves it, and its time. `null` in a preview, and when nothing was left to erase. */
    entry: z.int().nullable(),
    at: z.string().nullable(),
    erased: z.strictObject({ memories: z.int(), events: z.int(), plans: z.int(), conversations: z.int() }),
    /** In a preview: the memories that would be destroyed, within the caller's scopes. */
    erasedIds: z.array(z.string()).optional(),
    /** In a preview: give it to the erasure, so that it destroys exactly what is counted here. */
    version: version.optional(),
    /** The memories that derive from an erased memory or conversation, and keep their text. */
    survivors: z.int(),
    /** Their ids. Like the other lists of memories, it has only those within the caller's scopes. */
    survivorIds: z.array(z.string()),
    /** The memories that had erased words cut out, or lost their key and self-report. */
    rewrittenIds: z.array(z.string()),
    /** The survivors that share words with an erased memory, and wait for review. */
    heldIds: z.array(z.string()),
    /** Other users' memories that derive from an erased user or scope. They are withdrawn for good. */
    revoked: z.int(),
    /** Their ids, within the caller's scopes. */
    revokedIds: z.array(z.string()),
    /** Whether the database's files have been cleared of what was deleted. If not, a warning says why. */
    scrubbed: z.boolean(),
    /** The mirrors that still have, or may keep, some of the erased text. */
    outside: z.array(outsideCopies),
    /** The keys of the rows, in the host's own table of receipts, that hold the values of erased plans. */
    hostReceipts: z.array(z.string()),
    warnings: z.array(z.string()),
  }),
);
export type ErasureReceipt = z.output<typeof erasureReceipt>;
