import * as z from "zod";
import { name, paging, reason, scope } from "../core/fields.js";
import { DAY } from "../core/time.js";
import { planRecord } from "./actions.js";
import { byId, version } from "./common.js";
import { named } from "./define.js";
import { memoryExplanation, memoryRecord, ruling } from "./memories.js";

/** How long an item waits in the queue before it expires. */
export const REVIEW_WINDOW = 14 * DAY;

export const REVIEW_LIMITS = {
  /** The ids in one decision. */
  items: 10_000,
  /** The events on one page of evidence. */
  evidenceEvents: 20,
  /** How much of each event is shown there. */
  evidenceLength: 4_000,
} as const;

export const reviewFilter = z.strictObject({
  /** This scope and those below it. Default: all. */
  scope: scope.optional(),
  /** Only the items that wait under this source. */
  source: name.optional(),
  /** Leaves out whatever arrived after the item with this id. */
  through: name.optional(),
});
export type ReviewFilter = z.input<typeof reviewFilter>;

export const reviewListInput = reviewFilter.extend({
  /** Lists the provisional notes instead, which are not in the queue. Approving one makes it live. */
  provisional: z.boolean().optional(),
  ...paging,
});

export const reviewGroup = named("ReviewGroup", () =>
  z.strictObject({
    source: z.string(),
    count: z.int(),
    /** How many of them are plans, if any are. Those are approved only by id. */
    plans: z.int().optional(),
    /** How many more waiting memories are copies of its items, and are decided with them. */
    copies: z.int().optional(),
    /** How many provisional notes rejecting them all would withdraw too, for having the same text. */
    provisional: z.int().optional(),
    /** The id of its newest item. */
    newest: z.string(),
    oldest: z.string(),
    /** When its oldest item leaves the queue undecided. */
    expires: z.string(),
    /** A decision that gives it decides exactly what is counted here, whatever arrives later. */
    version,
  }),
);
export type ReviewGroup = z.output<typeof reviewGroup>;

const decidable = {
  /** How many earlier waiting memories are equal to it. A decision on it decides them too. */
  copies: z.int().optional(),
  /** How many provisional notes a rejection would withdraw besides it and its copies, for having the same text. */
  provisional: z.int().optional(),
  plan: planRecord.optional(),
  /** Give it to `approve` or `reject`, so that they decide only the item as it is here. */
  version,
};

export const reviewRecord = named("ReviewRecord", () => memoryRecord.unwrap().extend(decidable));
/** A plan waits in the same shape as a memory: its `content` is its preview, and its `authority` is `action`. */
export type ReviewRecord = z.output<typeof reviewRecord>;

const evidenceEvent = named("EvidenceEvent", () =>
  z.strictObject({
    id: z.string(),
    /** `null` for a user's message. */
    tool: z.string().nullable(),
    class: z.string().nullable(),
    /** It is what the item quotes, or it came from the source that the item waits under. */
    blamed: z.boolean(),
    /** It is a user's message, or a result in a user's conversation. Only `review.read` gives its text. */
    folded: z.boolean(),
    /** Its first 4,000 characters, or none if it is folded. */
    text: z.string(),
    /** Of the whole text. */
    length: z.int(),
  }),
);
export type EvidenceEvent = z.output<typeof evidenceEvent>;

export const showInput = byId.extend({
  /** The `evidencePage.next` of an earlier answer. */
  after: paging.after,
});

export const reviewItem = named("ReviewItem", () =>
  memoryExplanation.unwrap().extend({
    ...decidable,
    /** What is to blame, then the rest that is untrusted, then what is trusted. Within each, the oldest comes first. */
    evidence: z.array(evidenceEvent),
    evidencePage: z.strictObject({
      /** The events on all pages. */
      total: z.int(),
      /** How many more there were, whose text is not kept or is outside the caller's scopes. */
      unavailable: z.int(),
      /** Pass it as `after` for the next events. `null` on the last page. */
      next: z.string().nullable(),
    }),
  }),
);
/** A quarantined memory or a plan, with the witnessed text that led to it while that is still kept. */
export type ReviewItem = z.output<typeof reviewItem>;

export const readInput = byId.extend({
  /** The id of an event in the item's evidence. */
  event: name,
});

export const evidenceText = named("EvidenceText", () =>
  z.strictObject({
    text: z.string(),
    /** The ledger entry that records the read, if the text was folded. */
    entry: z.int().nullable(),
  }),
);
export type EvidenceText = z.output<typeof evidenceText>;

export const reviewDecision = z.strictObject({
  /** The items to decide, all or none. */
  ids: z.array(name).min(1).max(REVIEW_LIMITS.items).optional(),
  /** In place of `ids`: every waiting memory of this source. A rejection takes its plans too. */
  source: name.optional(),
  /** With `source`: only this scope and those below it. */
  scope: scope.optional(),
  /** With `source`: nothing that arrived after this item. */
  through: name.optional(),
  /** The version that was read: that of the source's group, or of the item if there is one id. */
  version: version.optional(),
  /** For several ids, the version that was read of each, in the same order. */
  versions: z.array(version).max(REVIEW_LIMITS.items).optional(),
  reason,
});
export type ReviewDecision = z.input<typeof reviewDecision>;

export const reviewed = named("Reviewed", () =>
  z.strictObject({
    /** Memories and plans, each copy of an item included. */
    decided: z.int(),
    entry: z.int().nullable(),
    /** How many more a rejection took with it, if any: provisional notes with the same text, from any source. */
    provisional: z.int().optional(),
    /** The earlier decisions that this one reversed, if any. Its ledger entry names them too. */
    overturned: z.array(ruling).optional(),
  }),
);
export type Reviewed = z.output<typeof reviewed>;
