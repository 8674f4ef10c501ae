import * as z from "zod";
import { hyphenated, name, paging, printable, scope, scopePattern, time } from "../core/fields.js";
import { LIMITS } from "../core/limits.js";
import { STATUSES } from "../core/vocabulary.js";
import { hold, nodeKind, origin, rule, status, verdict } from "./common.js";
import { named } from "./define.js";
import { metadata, where } from "./metadata.js";

export type { Page } from "./common.js";

export const query = z.string().max(LIMITS.queryLength);

export const recallOptions = z.strictObject({
  /** The most hits. Default: 10. Other values under the key of a hit do not count towards it. */
  limit: z.int().min(1).max(LIMITS.hitsPerRecall).optional(),
  /**
   * The most characters of content to return. A long memory that does not fit is cut to the matching passage. Any other
   * hit that does not fit is left out, and is not witnessed.
   */
  budget: z.int().min(1).optional(),
  /** Takes only quotes from other scopes, since a model's own words bring their lineage with them. */
  quotesOnlyElsewhere: z.boolean().optional(),
  /** Only memories with this key. A blank query then gives the newest first. */
  key: printable(LIMITS.keyLength).overwrite(hyphenated).min(1).toLowerCase().optional(),
  /** Only memories whose key starts with this. A blank query then gives the newest first. */
  keyPrefix: printable(LIMITS.keyLength).overwrite(hyphenated).toLowerCase().optional(),
  /** Only memories with this metadata, such as `{ category: "travel" }`. It applies before `limit`. */
  where: where.optional(),
  /** Only memories from this time on. With this, `until` or `where`, a blank query gives the newest first. */
  since: time.optional(),
  /** Only memories from before this time. */
  until: time.optional(),
  /** Adds superseded and expired memories, each with its `status`. */
  history: z.boolean().optional(),
  /** `false` leaves out provisional notes, which make the conversation that reads them untrusted. */
  provisional: z.boolean().optional(),
  /** Adds `scores` to each hit's `matched`. */
  explain: z.boolean().optional(),
});
export type RecallOptions = z.input<typeof recallOptions>;

export const chatRecallOptions = recallOptions.extend({
  /**
   * The model did not ask, so it gets only provisional notes whose classes are already in its context. `block` implies
   * this.
   */
  automatic: z.boolean().optional(),
  /**
   * Stores the hits as the block for the user's message `turn`, which `recalled` returns later. The memories in `shown`
   * are left out. Their successors, and standing memories, are added whatever the query.
   */
  block: z.strictObject({ turn: name, shown: z.array(name).max(LIMITS.keptEvents) }).optional(),
});
export type ChatRecallOptions = z.input<typeof chatRecallOptions>;

export const viewpoint = z.strictObject({
  /** The agent's scope. */
  scope,
  /** Other scopes that it may read. `path/*` includes the scopes below `path`. */
  reads: z.array(scopePattern).max(LIMITS.scopesRead).optional(),
  /** The person it serves, whose private memories are included. */
  user: name.optional(),
});
export type Viewpoint = z.input<typeof viewpoint>;

export const matched = named("Matched", () =>
  z.strictObject({
    /**
     * `older-value`: it replaced a memory that matched. `same-key`: another value under its key matched.
     * `time`: it is from the time that the query names. `filter`: the query was blank.
     */
    by: z.array(z.enum(["words", "meaning", "time", "older-value", "same-key", "filter", "standing", "mirror"])),
    /** The query's words that it has. */
    words: z.array(z.string()),
    /** With `explain`. They compare the hits of one recall, and no others. */
    scores: z
      .strictObject({
        words: z.number(),
        meaning: z.number(),
        /** What the matches near it in its conversation add. */
        context: z.number(),
        total: z.number(),
        /** The cosine of its vector and the query's. */
        similarity: z.number().optional(),
      })
      .optional(),
  }),
);
/** Why a memory was recalled. */
export type Matched = z.output<typeof matched>;

export const hit = named("Hit", () =>
  z.strictObject({
    id: z.string(),
    content: z.string(),
    /** The words that were proposed, within `content`. */
    excerpt: z.string(),
    /** `note` if it claims none. */
    authority: z.string(),
    origin,
    /** The quoted tool, `user`, or `model` for own words. */
    source: z.string(),
    /** The classes of the sources that it depends on. */
    basis: z.array(z.string()),
    at: z.string(),
    /** Nobody knows when it was said, so `at` is when it was stored. A model is shown no date. */
    undated: z.literal(true).optional(),
    scope: z.string(),
    /** Absent when an untrusted context chose it. */
    key: z.string().optional(),
    /** When it stops being recalled. */
    expires: z.string().optional(),
    /** It applies in every conversation, as "always answer briefly" does. */
    standing: z.literal(true).optional(),
    /** The host's own JSON. `renderHits` leaves it out. */
    metadata: metadata.optional(),
    /** For a fact that the user said again: its first witness. */
    repeats: z.string().optional(),
    /**
     * It is a provisional note, from these untrusted sources: each a tool with its site, or a class that came in
     * through another memory.
     */
    unverified: z.array(z.string()).optional(),
    /** A newer value for the same key comes before this one. */
    outdated: z.literal(true).optional(),
    /** Only with `history`, for a memory that is not live. */
    status: z.enum(["superseded", "expired"]).optional(),
    /** `content` is only this part of the memory's text. */
    passage: z.strictObject({ start: z.int(), end: z.int() }).optional(),
    /** Present in the answer of a recall. */
    matched: matched.optional(),
  }),
);
/** A memory as a model is shown it. */
export type Hit = z.output<typeof hit>;

export const recalled = named("Recalled", () =>
  z.strictObject({
    /** Each turn's block, oldest first, with those of its memories that may still be shown. */
    blocks: z.array(z.strictObject({ turn: z.string(), hits: z.array(hit) })),
    /** What the other recalls returned, as far as it may still be shown. */
    others: z.array(hit),
    /** Whether these are only the additions since `after`. If not, they replace what that answer gave. */
    additions: z.boolean(),
    /** Pass it as `after`, to get only what has changed. */
    cursor: z.string(),
    /** Whether the context holds every event, and none is revoked. If not, `context` tells more. */
    intact: z.boolean(),
  }),
);
export type Recalled = z.output<typeof recalled>;

export const memoryRecord = named("MemoryRecord", () =>
  hit
    .unwrap()
    .omit({ unverified: true, outdated: true, passage: true, matched: true })
    .extend({
      status,
      /** The source that it is grouped under in review: the one quoted, or the one that made its basis untrusted. */
      group: z.string(),
      /** The class of what it quotes. Fields of several classes give them all, joined by commas. */
      sourceClass: z.string().nullable(),
      url: z.string().nullable(),
      user: z.string().nullable(),
      shared: z.boolean(),
      agent: z.string().nullable(),
      conversation: z.string().nullable(),
      /** Its state in review, if the policy did not simply allow it. */
      review: hold.nullable(),
      rule: rule.nullable(),
      entry: z.int(),
      /** What recall gives of a quote, where that is less than `content`. */
      recalledAs: z.string().optional(),
      /** An untrusted context chose its key, which therefore hides nothing and is shown to no model. */
      untrustedKey: z.literal(true).optional(),
      /** For a learnt fact: the quotes that it rests on. */
      evidence: z.array(z.string()).optional(),
    }),
);
/** A memory as an operator is shown it. An erased one has empty text. */
export type MemoryRecord = z.output<typeof memoryRecord>;

const pastOptions = {
  /** Answer for this time: only what had been stored by then, with its status then. Erased text stays erased. */
  asOf: time.optional(),
};

export const listInput = z.strictObject({
  /** This scope and those below it. Default: all. */
  scope: scope.optional(),
  /** Default: `live`, or `any` with `incident`. */
  status: z.enum([...STATUSES, "any"]).optional(),
  /** Only this user's memories. Default: everyone's. */
  user: name.optional(),
  /** Only this authority, or `note`. */
  authority: name.optional(),
  /** Only from this source. */
  source: name.optional(),
  /** Only these memories. */
  ids: z.array(name).min(1).max(100).optional(),
  /** Only what this incident reaches. */
  incident: name.optional(),
  /** Only memories with this metadata. */
  where: where.optional(),
  /** Ranks by these words, in one page. Without it the newest come first. */
  query: query.optional(),
  ...pastOptions,
  ...paging,
});
export type ListInput = z.input<typeof listInput>;

export const whyQuestion = z.strictObject({
  /** The id of a memory, event or plan. */
  id: name.optional(),
  /** Words of a memory, or the whole text of a denied proposal, with or without its full stop. */
  text: z.string().min(1).max(LIMITS.contentLength).optional(),
  /** A tool, or `user`. With `text`, both must match. */
  source: name.optional(),
  /** The `entry` of a decision. */
  entry: z.int().min(0).optional(),
});
export type WhyQuestion = z.input<typeof whyQuestion>;

export const whyInput = whyQuestion.extend({
  /** This scope and those below it. Default: all. */
  scope: scope.optional(),
  /** The most memories, and the most denials. Default: 10. */
  limit: z.int().min(1).max(100).optional(),
  ...pastOptions,
});
export type WhyInput = z.input<typeof whyInput>;

const lineageFields = z.lazy(() =>
  z.strictObject({
    id: z.string(),
    kind: nodeKind,
    /** `null` for an event imported with no time, and for a record outside the caller's scopes. */
    at: z.string().nullable(),
    scope: z.string().nullable(),
    tool: z.string().optional(),
    url: z.string().optional(),
    agent: z.string().optional(),
    /** For a result with `fields`, the class of all else. For a quote of one, the classes of its fields. */
    class: z.string().optional(),
    /** For a result: the `fields` and the `item` path of the rule that it was witnessed under. */
    fields: z.record(z.string(), z.string()).optional(),
    item: z.string().optional(),
    basis: z.array(z.string()),
    /** For a memory. */
    content: z.string().optional(),
    /** In `review.show`: it is from a user's conversation, so it has no `content`, and its `url` is only the site. */
    folded: z.literal(true).optional(),
    /** The incidents that reach it. An erasure shows as `erasure`. */
    incidents: z.array(z.string()),
    /** It depends on more than is shown. */
    more: z.literal(true).optional(),
  }),
);
// TypeScript cannot infer a type that holds itself.
export interface LineageNode extends z.output<typeof lineageFields> {
  /** What it depends on. Model text in between is left out, as it brings nothing in. */
  from: LineageNode[];
}
export const lineageNode: z.ZodType<LineageNode> = named("LineageNode", () =>
  lineageFields.unwrap().extend({ from: z.array(lineageNode) }),
);

export const recordedDecision = named("RecordedDecision", () =>
  z.strictObject({
    entry: z.int(),
    at: z.string(),
    actor: z.string(),
    scope: z.string(),
    verdict,
    rule: rule.nullable(),
    reason: z.string(),
    claimedAuthority: z.string().nullable(),
    source: z.string(),
    basis: z.array(z.string()),
    /** The digest of the policy that applied. */
    policy: z.string(),
    /** That policy's rule for the claimed authority. */
    authorityRule: z
      .strictObject({ from: z.array(z.string()), by: z.array(z.string()).optional(), review: z.string().optional() })
      .nullable(),
  }),
);
export type RecordedDecision = z.output<typeof recordedDecision>;

export const ruling = named("ReviewRuling", () =>
  z.strictObject({
    id: z.string(),
    /** Such as `approved` or `rejected`. */
    did: z.string(),
    by: z.string(),
    at: z.string(),
    reason: z.string().nullable(),
    entry: z.int(),
  }),
);
/** A decision that was made on an item. */
export type Ruling = z.output<typeof ruling>;

export const memoryExplanation = named("MemoryExplanation", () =>
  z.strictObject({
    memory: memoryRecord,
    /** For a quote of one element of a result: its item, while the text of that result is kept. */
    item: z.string().optional(),
    /** One sentence on why it has its status. */
    summary: z.string(),
    decision: recordedDecision,
    /** The latest decision on it in review, if it has had one. */
    ruling: ruling.optional(),
    selfReport: z.unknown().optional(),
    lineage: lineageNode,
    /** For a learnt fact: the messages that it quotes. `lineage` has all that the learner was shown. */
    messages: z
      .array(z.strictObject({ id: z.string(), at: z.string().nullable(), quotes: z.array(z.string()) }))
      .optional(),
    /** The values under its key, or its repeats and what it replaced or was replaced by. The newest come first. */
    history: z.array(memoryRecord),
  }),
);
export type MemoryExplanation = z.output<typeof memoryExplanation>;

const refusal = named("Refusal", () =>
  recordedDecision.unwrap().extend({
    /** Why it was denied, for a person. `reason` is what the model was told. */
    summary: z.string(),
    /** Of the result that it quoted or named. */
    url: z.string().optional(),
    lineage: lineageNode.optional(),
  }),
);
export type Refusal = z.output<typeof refusal>;

export const why = named("Why", () =>
  z.strictObject({
    summary: z.string(),
    memories: z.array(memoryExplanation),
    /** Proposals that were denied and not stored, newest first. */
    refusals: z.array(refusal),
    /** For the id of an event or a plan. */
    lineage: lineageNode.optional(),
  }),
);
export type Why = z.output<typeof why>;

export const whyForModel = named("WhyForModel", () =>
  z.strictObject({
    memories: z.array(
      z.strictObject({
        id: z.string(),
        status,
        rule: rule.nullable(),
        origin,
        basis: z.array(z.string()),
        at: z.string(),
      }),
    ),
    refusals: z.array(z.strictObject({ entry: z.int(), rule: rule.nullable(), at: z.string() })),
  }),
);
/** What a model may be told: ids, rules and times, and never any text. */
export type WhyForModel = z.output<typeof whyForModel>;
