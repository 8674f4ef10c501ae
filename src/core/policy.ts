import { hash } from "node:crypto";
import type * as z from "zod";
import { canonicalJson } from "./canonical.js";
import { describeIssue, formatPath } from "./decode.js";
import { CustodyError, messageOf } from "./errors.js";
import { nearNames } from "./near-names.js";
import { authorityRule, type PolicyDocument, policyDocument, sourceRule } from "./policy-schema.js";
import { isoTime, parseSpan, parseTime, type TimeInput } from "./time.js";
import { parseUrl } from "./urls.js";
import { APPLICATION, NOTE, REVIEWED, RUNTIME, USER, USER_PREFERENCE } from "./vocabulary.js";

export type SourceRule = Omit<z.output<typeof sourceRule>, "withdrawn"> & { withdrawn?: string };
export type AuthorityRule = z.output<typeof authorityRule>;

/** A policy with every default filled in. This is the form that is stored and digested. */
export interface NormalPolicy {
  authorities: Record<string, AuthorityRule>;
  trusted: string[];
  /** Absent when empty, so that a policy without it keeps its digest. */
  provisional?: string[];
  sources: SourceRule[];
  notes: boolean;
  evidenceDays: number;
  mode: "enforce" | "observe";
}

export interface Policy {
  readonly document: NormalPolicy;
  readonly digest: string;
  readonly authorities: ReadonlyMap<string, AuthorityRule>;
  readonly trusted: ReadonlySet<string>;
  readonly provisional: ReadonlySet<string>;
}

type Path = readonly PropertyKey[];
type Report = (path: Path, message: string) => void;

const FAULTS_SHOWN = 20;

const DEFAULT_AUTHORITIES = {
  [USER_PREFERENCE]: { from: [USER] },
  "application-state": { from: [APPLICATION, RUNTIME] },
};

export function compilePolicy(document: NormalPolicy): Policy {
  return {
    document,
    digest: hash("sha256", canonicalJson(document), "hex"),
    authorities: new Map(Object.entries(document.authorities)),
    provisional: new Set(document.provisional),
    trusted: trustedClasses(document.trusted),
  };
}

function reportIssue(issue: z.core.$ZodIssue, report: Report): void {
  if (issue.code !== "unrecognized_keys") {
    report(issue.path, describeIssue({ ...issue, path: [] }));
    return;
  }
  const { shape } = issue.path.length === 0 ? policyDocument : issue.path[0] === "sources" ? sourceRule : authorityRule;
  const known = Object.keys(shape).filter((key) => key !== "$schema");
  for (const key of issue.keys) {
    const [near] = nearNames(key, known);
    report(
      [...issue.path, key],
      `unknown key. ${near ? `Did you mean "${near}"?` : `Use one of: ${known.join(", ")}.`}`,
    );
  }
}

function withdrawalTime(input: TimeInput): string {
  if (typeof input === "string" && /^always$/i.test(input)) return "always";
  if (
    typeof input === "number" ||
    (typeof input === "string" && (/^now$/i.test(input) || parseSpan(input) !== undefined))
  ) {
    throw new Error("must be a fixed date such as 2026-08-14, or always, so that it means the same at every load");
  }
  return isoTime(parseTime(input, "the date", 0));
}

const trustedClasses = (added: readonly string[]): Set<string> =>
  new Set([USER, APPLICATION, RUNTIME, REVIEWED, ...added]);

/** A rule's `class` covers whatever its fields do not, so a field that was renamed would otherwise gain trust. */
export function fieldsLessTrusted(
  rule: Pick<SourceRule, "class" | "fields">,
  trusted: ReadonlySet<string>,
): { field: string; message: string }[] {
  if (!trusted.has(rule.class ?? "")) return [];
  return Object.entries(rule.fields ?? {})
    .filter(([, given]) => !trusted.has(given))
    .map(([field, given]) => ({
      field,
      message: `is ${given}, which is untrusted, while all else is ${rule.class}, so the field would be trusted if it were renamed. Make ${given} the "class", and list the trusted fields`,
    }));
}

function normalSources(
  rules: z.output<typeof sourceRule>[],
  trusted: ReadonlySet<string>,
  report: Report,
): SourceRule[] {
  const seen = new Map<string, number>();
  return rules.map(({ withdrawn, ...rule }, index) => {
    const path = ["sources", index];
    if (Boolean(rule.relay) === Boolean(rule.class)) report(path, 'give the rule either a "class" or "relay: true"');
    if (rule.relay && rule.writes) report(path, 'a relay takes no "writes"; remove one of the two');
    if (rule.relay && (rule.fields || rule.item))
      report(path, 'a relay takes no "fields" or "item"; give it a "class"');
    for (const { field, message } of fieldsLessTrusted(rule, trusted)) report([...path, "fields", field], message);
    if (rule.url && /[?#*]/.test(rule.url)) report([...path, "url"], "give an origin and path only, with no ?, # or *");
    const target = JSON.stringify([rule.tool, rule.scope, parseUrl(rule.url ?? null)]);
    const twin = seen.get(target);
    if (twin !== undefined) report(path, `ties with sources[${twin}]: same tool, scope and URL. Remove or narrow one`);
    seen.set(target, index);
    try {
      return withdrawn === undefined ? rule : { ...rule, withdrawn: withdrawalTime(withdrawn) };
    } catch (error) {
      report([...path, "withdrawn"], messageOf(error));
      return rule;
    }
  });
}

function normalAuthorities(rules: Record<string, AuthorityRule>, report: Report): Record<string, AuthorityRule> {
  const normal = new Map<string, AuthorityRule>();
  for (const [written, rule] of Object.entries(rules)) {
    const name = written.toLowerCase();
    if (name === NOTE) report(["authorities", written], 'this name is reserved. Use "notes: false" to turn notes off');
    if (normal.has(name)) report(["authorities", written], "is listed twice, in different letter case. Keep one");
    normal.set(name, rule);
  }
  return Object.fromEntries(normal);
}

/** Checks a policy object. `locate` names the place of a fault, such as a file and line. */
export function parsePolicy(input: PolicyDocument, locate: (path: Path) => string = () => "policy"): Policy {
  const faults: string[] = [];
  const report: Report = (path, message) => {
    if (faults.length === FAULTS_SHOWN) return;
    faults.push(`${locate(path)}: ${path.length > 0 ? `${formatPath(path)}: ` : ""}${message}`);
  };
  const { data, error } = policyDocument.safeParse(input);
  for (const issue of error?.issues ?? []) reportIssue(issue, report);
  const document: NormalPolicy = {
    authorities: normalAuthorities(
      data?.authorities === undefined ? DEFAULT_AUTHORITIES : (data.authorities ?? {}),
      report,
    ),
    trusted: [...new Set(data?.trusted)].sort(),
    sources: normalSources(data?.sources ?? [], trustedClasses(data?.trusted ?? []), report),
    notes: data?.notes ?? true,
    evidenceDays: data?.evidenceDays ?? 7,
    mode: data?.mode ?? "enforce",
  };
  if (data?.provisional?.length) document.provisional = [...new Set(data.provisional)].sort();
  const policy = compilePolicy(document);
  for (const [index, name] of (data?.provisional ?? []).entries()) {
    if (policy.trusted.has(name))
      report(["provisional", index], `${name} is trusted, so its notes are kept for good. List only untrusted classes`);
  }
  if (faults.length > 0) throw new CustodyError("invalid-policy", faults.join("\n"));
  return policy;
}
