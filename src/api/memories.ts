import * as z from "zod";
import { name, paging, printable, scope, scopePattern } from "../core/fields.js";
import { LIMITS } from "../core/limits.js";
import {
  type Hold,
  type NodeKind,
  type Origin,
  type Rule,
  STATUSES,
  type Status,
  type Verdict,
} from "../core/vocabulary.js";

export interface Page<Item> {
  items: Item[];
  /** Pass it as `after` for the next page. `null` on the last. */
  next: string | null;
}

export const query = z.string().max(LIMITS.queryLength);

export const recallOptions = z.strictObject({
  /** Default: 10. */
  limit: z.int().min(1).max(LIMITS.hitsPerRecall).optional(),
  /** The most characters of content to return. A hit that does not fit is left out, and is not witnessed. */
  budget: z.int().min(1).optional(),
  /** From other scopes take only quotes, because own words spread lineage. */
  quotesOnlyElsewhere: z.boolean().optional(),
  /** Only memories with this key. A blank query then gives the newest first. */
  key: printable(LIMITS.keyLength).min(1).toLowerCase().optional(),
  /** Only memories whose key starts with this. A blank query then gives the newest first. */
  keyPrefix: printable(LIMITS.keyLength).toLowerCase().optional(),
});
export type RecallOptions = z.input<typeof recallOptions>;

export const viewpoint = z.strictObject({
  scope,
  reads: z.array(scopePattern).max(1000).optional(),
  user: name.optional(),
});
export type Viewpoint = z.input<typeof viewpoint>;

/** A memory as a model is shown it. */
export interface Hit {
  id: string;
  content: string;
  /** The words that were proposed, within `content`. */
  excerpt: string;
  /** `note` if it claims none. */
  authority: string;
  origin: Origin;
  /** The quoted tool, `user`, or `model` for own words. */
  source: string;
  basis: string[];
  at: string;
  scope: string;
  /** Absent when an untrusted context chose it. */
  key?: string;
  /** A newer value for the same key comes before this one. */
  outdated?: true;
}

/** A memory as an operator is shown it. An erased one has empty text. */
export interface MemoryRecord extends Omit<Hit, "outdated"> {
  status: Status;
  /** The source that it is grouped under in review: the one quoted, or the one that made its basis untrusted. */
  group: string;
  sourceClass: string | null;
  url: string | null;
  user: string | null;
  shared: boolean;
  agent: string | null;
  conversation: string | null;
  /** Where it stands in review, if the policy did not simply allow it. */
  review: Hold | null;
  rule: Rule | null;
  entry: number;
}

export const listInput = z.strictObject({
  /** This scope and those below it. Default: all. */
  scope: scope.optional(),
  /** Default: `live`, or `any` with `incident`. */
  status: z.enum([...STATUSES, "any"]).optional(),
  user: name.optional(),
  authority: name.optional(),
  source: name.optional(),
  /** Only what this incident reaches. */
  incident: name.optional(),
  /** Ranks by these words, in one page. Without it the newest come first. */
  query: query.optional(),
  ...paging,
});
export type ListInput = z.input<typeof listInput>;

export const whyQuestion = z.strictObject({
  /** A memory, event or plan. */
  id: name.optional(),
  /** The text of a memory, or of a proposal that was refused. */
  text: z.string().min(1).max(LIMITS.contentLength).optional(),
  /** A tool, or `user`. */
  source: name.optional(),
  /** The `entry` of a decision. */
  entry: z.int().min(0).optional(),
});
export type WhyQuestion = z.input<typeof whyQuestion>;

export const whyInput = whyQuestion.extend({ scope: scope.optional(), limit: z.int().min(1).max(100).optional() });
export type WhyInput = z.input<typeof whyInput>;

export interface LineageNode {
  id: string;
  kind: NodeKind;
  /** `null` for an event imported with no time, and for a record outside the caller's scopes. */
  at: string | null;
  scope: string | null;
  tool?: string;
  url?: string;
  agent?: string;
  class?: string;
  basis: string[];
  /** For a memory. */
  content?: string;
  /** The incidents that reach it. An erasure shows as `erasure`. */
  incidents: string[];
  /** What it depends on. Model text in between is left out, as it brings nothing in. */
  from: LineageNode[];
  /** It depends on more than is shown. */
  more?: true;
}

export interface RecordedDecision {
  entry: number;
  at: string;
  actor: string;
  scope: string;
  verdict: Verdict;
  rule: Rule | null;
  reason: string;
  claimedAuthority: string | null;
  source: string;
  basis: string[];
  /** The digest of the policy that applied. */
  policy: string;
  /** That policy's rule for the claimed authority. */
  authorityRule: { from: string[]; by?: string[]; review?: string } | null;
}

export interface MemoryExplanation {
  memory: MemoryRecord;
  /** One sentence on why it has its status. */
  summary: string;
  decision: RecordedDecision;
  selfReport?: unknown;
  lineage: LineageNode;
  /** The values under its key, newest first. */
  history: MemoryRecord[];
}

export interface Why {
  summary: string;
  memories: MemoryExplanation[];
  /** Proposals that were denied and not stored, newest first. */
  refusals: (RecordedDecision & { lineage?: LineageNode })[];
  /** For the id of an event or a plan. */
  lineage?: LineageNode;
}

/** What a model may be told: ids, rules and times, and never any text. */
export interface WhyForModel {
  memories: { id: string; status: Status; rule: Rule | null; origin: Origin; basis: string[]; at: string }[];
  refusals: { entry: number; rule: Rule | null; at: string }[];
}
