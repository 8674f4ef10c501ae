import { canonicalJson } from "./canonical.js";
import { groupBy } from "./groups.js";
import type { Policy, SourceRule } from "./policy.js";
import type { FieldRule } from "./result-fields.js";
import { within } from "./scope.js";
import { mayEscape, parseUrl, type UrlParts, underUrl } from "./urls.js";
import { type SourceClass, sourceClass, UNKNOWN } from "./vocabulary.js";

interface Dated {
  id: string;
  tool: string;
  scope: string;
  url?: string;
  by: string;
  reason: string;
  from: number;
  /** When it expires, or was ended by a later grant or withdrawal. */
  until: number | null;
}

export interface Grant extends Dated, FieldRule {
  class: string;
  revision?: string;
  writes?: boolean;
  ended?: "expired" | "replaced" | "withdrawn";
}

export interface Withdrawal extends Dated {
  incident: number;
}

/** The definition that a tool had when it was first seen, and the one that it has now. */
export interface Pin {
  tool: string;
  scope: string;
  revision: string;
  latest: string;
}

export interface ToolCall {
  tool: string;
  scope: string;
  url: string | null;
  finalUrl: string | null;
  revision: string | null;
  /** When the call happened, if that is known. */
  at: number | null;
  /** When it was witnessed. */
  seen: number;
}

export interface Classification extends FieldRule {
  /** `null` for a relay. */
  class: SourceClass | null;
  writes: boolean;
}

interface Candidate extends SourceRule {
  prefix?: UrlParts;
  from?: number;
  until?: number | null;
}

export const UNCLASSIFIED: Classification = { class: UNKNOWN, writes: false };

const inForce = (rule: { from?: number; until?: number | null }, time: number): boolean =>
  time >= (rule.from ?? 0) && time < (rule.until ?? Infinity);

/** Whether nobody has ended it, and its time has not run out. A sweep's mark does not count: its clock may be wrong. */
export const isActive = ({ ended, until }: Grant, now: number): boolean =>
  (ended === undefined || ended === "expired") && now < (until ?? Infinity);

/** The longest scope wins, then the longest URL, then a grant over the policy. */
const bySpecificity = (a: Candidate, b: Candidate): number =>
  (b.scope?.length ?? 0) - (a.scope?.length ?? 0) ||
  (b.prefix?.segments.length ?? -1) - (a.prefix?.segments.length ?? -1) ||
  (b.from ?? -1) - (a.from ?? -1);

function byTool(rules: readonly Candidate[]): Map<string, Candidate[]> {
  // With the spread first, V8 would give each rule a shape of its own, which makes every scan of them slow.
  const withPrefixes = rules.map((each) => ({ prefix: parseUrl(each.url ?? null), ...each }));
  return groupBy(withPrefixes.sort(bySpecificity), ({ tool }) => tool);
}

const applies = (rule: Candidate, call: ToolCall): boolean =>
  inForce(rule, call.seen) && (rule.scope === undefined || within(rule.scope, call.scope));

const covers = ({ prefix }: Candidate, url: UrlParts | undefined): boolean => !prefix || underUrl(prefix, url);

/** Gives a tool call its class, from the policy, the grants and the withdrawals. */
export class SourceBook {
  private readonly rules: Map<string, Candidate[]>;
  private readonly withdrawals: Map<string, Candidate[]>;
  private readonly trusted: ReadonlySet<string>;

  constructor(policy: Policy, grants: readonly Grant[], withdrawals: readonly Withdrawal[]) {
    this.rules = byTool([...policy.document.sources, ...grants]);
    this.withdrawals = byTool(withdrawals);
    this.trusted = policy.trusted;
  }

  /** For calls that are witnessed from here on. What was granted or ended before them is so, whatever a clock said. */
  static standing(policy: Policy, grants: readonly Grant[], withdrawals: readonly Withdrawal[]): SourceBook {
    return new SourceBook(
      policy,
      grants.map((each) => ({ ...each, from: 0, until: isActive(each, 0) ? each.until : 0 })),
      withdrawals.filter(({ until }) => until === null).map((each) => ({ ...each, from: 0 })),
    );
  }

  /** For a `finalUrl` that the result itself states. A page can state any, so it may only lower the class. */
  classifySelfReported(call: ToolCall): Classification | undefined {
    const asked = this.classify({ ...call, finalUrl: null });
    const ended = this.classify(call);
    if (!asked || !ended) return (asked ?? ended) && UNCLASSIFIED;
    const isLower = this.isTrusted(asked.class) && !this.isTrusted(ended.class);
    if (!isLower && ended.class !== asked.class) return UNCLASSIFIED;
    const agreed = canonicalJson(ended.fields ?? {}) === canonicalJson(asked.fields ?? {});
    return { ...ended, writes: ended.writes || asked.writes, fields: agreed ? ended.fields : undefined };
  }

  /** Whether any rule in this scope marks the tool `writes` or `relay`, whatever its URL, revision or dates. */
  keepsState(tool: string, scope: string): boolean {
    const rules = this.rules.get(tool) ?? [];
    return rules.some((rule) => (rule.writes || rule.relay) && within(rule.scope ?? scope, scope));
  }

  /** Whether any rule gives the tool `fields`, wherever and whenever. */
  hasFields(tool: string): boolean {
    return this.rules.get(tool)?.some(({ fields }) => fields) ?? false;
  }

  private isTrusted(name: string | null | undefined): boolean {
    return !name || this.trusted.has(name);
  }

  /** The `context` of the most specific rule that covers this call and has one. */
  contextFields({ tool, scope, url }: Pick<ToolCall, "tool" | "scope" | "url">): readonly string[] | undefined {
    const covering = (rule: Candidate): boolean => within(rule.scope ?? scope, scope) && covers(rule, parseUrl(url));
    return this.rules.get(tool)?.find((rule) => rule.context && covering(rule))?.context;
  }

  /** `undefined` when nothing speaks of this call. */
  classify(call: ToolCall): Classification | undefined {
    const urls = [call.url ?? call.finalUrl, call.finalUrl ?? call.url].map(parseUrl);
    const reaches = (rule: Candidate): boolean => urls.some((url) => covers(rule, url));
    if (this.withdrawals.get(call.tool)?.some((rule) => applies(rule, call) && reaches(rule))) return UNCLASSIFIED;

    const rules = this.rules.get(call.tool)?.filter((rule) => applies(rule, call) && reaches(rule)) ?? [];
    const plain = call.url !== null && urls.every((url) => url && !mayEscape(url));
    const index = rules.findIndex((rule) => !rule.prefix || (plain && urls.every((url) => covers(rule, url))));
    const rule = rules[index];
    if (!rule) return undefined;

    // A redirect to or from an untrusted site must not fall through to a broader, trusted rule.
    const isTrusted = (each: Candidate): boolean => this.isTrusted(each.class);
    if (isTrusted(rule) && !rules.slice(0, index).every(isTrusted)) return UNCLASSIFIED;
    if (rule.revision !== undefined && rule.revision !== call.revision) return UNCLASSIFIED;
    if (rule.withdrawn && (rule.withdrawn === "always" || (call.at ?? Infinity) >= Date.parse(rule.withdrawn))) {
      return UNCLASSIFIED;
    }
    // A grant says what a tool's results are worth. The tool still hands back what it was given, and keeps its items.
    const writes = rule.writes ?? (rule.from !== undefined && rules.some((each) => each.writes || each.relay));
    const item = rule.item ?? (rule.from === undefined ? undefined : rules.find((each) => each.item)?.item);
    // Nor may a redirect fall through to the trusted fields of a broader rule.
    const fields = rules.slice(0, index).every(isTrusted) ? rule.fields : undefined;
    return { class: rule.class === undefined ? null : sourceClass(rule.class), writes, fields, item };
  }
}
