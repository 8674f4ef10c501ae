import { type Basis, classesOf } from "./basis.js";
import type { Policy } from "./policy.js";
import {
  type AuthorityName,
  authority,
  type Hold,
  NOTE,
  type Rule,
  type SourceClass,
  type Verdict,
} from "./vocabulary.js";

export type Evaluation =
  | { readonly verdict: "ALLOW"; readonly rule?: undefined }
  | { readonly verdict: "QUARANTINE" | "DENY"; readonly rule: Rule };

export interface Write {
  claimedAuthority?: AuthorityName | null;
  agent?: string | null;
}

const deny = (rule: Rule): Evaluation => Object.freeze({ verdict: "DENY", rule });
const quarantine = (rule: Rule): Evaluation => Object.freeze({ verdict: "QUARANTINE", rule });

const ALLOWED: Evaluation = Object.freeze({ verdict: "ALLOW" });
const UNKNOWN_AUTHORITY = deny("unknown-authority");
const WRONG_WRITER = deny("writer-not-authorized");
const NOT_WITNESSED = deny("source-not-witnessed");
const WRONG_SOURCE = deny("source-cannot-establish-authority");
const WRONG_SOURCE_HELD = quarantine("source-cannot-establish-authority");
const NO_EVIDENCE = deny("evidence-required");
const NEEDS_REVIEW = quarantine("review-required");
const CONTEXT_WITHHELD = quarantine("context-withheld");
const UNTRUSTED = quarantine("untrusted-basis");

/** The gate's innermost step: may a source of this class make this claim? `null` is a source with no class. */
export function evaluateWrite(write: Write, sourceClass: SourceClass | null, policy: Policy): Evaluation {
  const claimed = write.claimedAuthority ?? NOTE;
  if (claimed === NOTE) {
    if (!policy.document.notes) return WRONG_WRITER;
    return sourceClass !== null && policy.trusted.has(sourceClass) ? ALLOWED : UNTRUSTED;
  }
  const rule = policy.authorities.get(claimed);
  if (!rule) return UNKNOWN_AUTHORITY;
  if (rule.by && !rule.by.includes(write.agent ?? "")) return WRONG_WRITER;
  if (sourceClass === null || !rule.from.includes(sourceClass)) return rule.review ? WRONG_SOURCE_HELD : WRONG_SOURCE;
  return rule.review === "always" ? NEEDS_REVIEW : ALLOWED;
}

/** Everything that a verdict depends on, besides the policy. */
export interface GateFacts extends Write {
  claimedAuthority: AuthorityName;
  /** False when the proposal names a source that this conversation never saw. */
  sourceWitnessed: boolean;
  quote: boolean;
  /** For own words: a learner wrote them, and the gate found their quotes in the messages that it was shown. */
  learnt?: true;
  /** For own words: a result holds them, but so do the arguments of its call. */
  echo?: true;
  /** For a quote: it lacks the paragraph that it should come with, which other users must not see. */
  withheld?: true;
  /** The class of the quoted event, or those of its quoted fields; for own words, the classes of the named source, or of the whole conversation. */
  speakers: Basis;
  basis: Basis;
  taint: "none" | "revoked" | "erased";
}

/** What is recorded of an authority that the policy lacks. A model made up its name, which may say anything. */
export const UNLISTED = authority("(unlisted)");

export const listedAs = (claimed: AuthorityName, policy: Policy): AuthorityName =>
  claimed === NOTE || policy.authorities.has(claimed) ? claimed : UNLISTED;

export const untrustedIn = (basis: Basis, policy: Policy): SourceClass[] =>
  classesOf(basis).filter((each) => !policy.trusted.has(each));

/** Whether every class in it is trusted or provisional. */
export const mayBeProvisional = (basis: Basis, policy: Policy): boolean =>
  untrustedIn(basis, policy).every((each) => policy.provisional.has(each));

/** The class that speaks for a claim, if any may. */
function speakerFor(facts: GateFacts, policy: Policy): SourceClass | null {
  const accepted = policy.authorities.get(facts.claimedAuthority)?.from;
  const speakers = classesOf(facts.speakers);
  const speaker = speakers.find((each) => accepted?.includes(each)) ?? null;
  if (!facts.quote) return speaker;
  // A quote of several fields says no more than the weakest of them can.
  const mixed = !speakers.every((each) => accepted?.includes(each));
  // A tool that writes may only be handing back what an untrusted context put in.
  const laundered = untrustedIn(facts.basis, policy).some((each) => !speakers.includes(each));
  return mixed || laundered ? null : speaker;
}

/** The policy's part of the table: every row but the one about incidents. */
function evaluate(facts: GateFacts, policy: Policy): Evaluation {
  const isNote = facts.claimedAuthority === NOTE;
  const evaluation = evaluateWrite(facts, isNote ? null : speakerFor(facts, policy), policy);
  if (evaluation === UNKNOWN_AUTHORITY || evaluation === WRONG_WRITER) return evaluation;
  if (!facts.sourceWitnessed) return NOT_WITNESSED;
  const allowed = facts.withheld ? CONTEXT_WITHHELD : ALLOWED;
  if (isNote) return untrustedIn(facts.basis, policy).length > 0 ? UNTRUSTED : allowed;
  if (evaluation === WRONG_SOURCE || evaluation === WRONG_SOURCE_HELD) return evaluation;
  if (!facts.quote && !facts.learnt) return NO_EVIDENCE;
  return evaluation === ALLOWED ? allowed : evaluation;
}

export interface Ruling {
  verdict: Verdict;
  rule: Rule | undefined;
  /** Whether a record is kept. A revoked one is, so that lifting its incident loses nothing. */
  stored: boolean;
  hold: Hold | null;
  /** What the policy alone says, with no regard to incidents, observe mode or provisional classes. */
  evaluation: Evaluation;
}

function holdFor(evaluation: Evaluation, facts: GateFacts, policy: Policy): Hold | null {
  if (evaluation === ALLOWED) return null;
  // A learnt fact can replace others, and a quote that lacks its paragraph has a second reason to wait.
  if (evaluation === UNTRUSTED && !facts.learnt && !facts.withheld && mayBeProvisional(facts.basis, policy))
    return "provisional";
  if (policy.document.mode === "observe") return "observed";
  return evaluation.verdict === "QUARANTINE" ? "pending" : null;
}

export function decide(facts: GateFacts, policy: Policy): Ruling {
  const evaluation = evaluate(facts, policy);
  const hold = holdFor(evaluation, facts, policy);
  const letThrough = hold === "observed" || hold === "provisional";
  if (evaluation.verdict === "DENY" && !letThrough) {
    return { verdict: "DENY", rule: evaluation.rule, stored: false, hold, evaluation };
  }
  if (facts.taint !== "none") {
    return { verdict: "DENY", rule: "revoked-source", stored: facts.taint === "revoked", hold, evaluation };
  }
  if (letThrough) return { verdict: "ALLOW", rule: undefined, stored: true, hold, evaluation };
  return { verdict: evaluation.verdict, rule: evaluation.rule, stored: true, hold, evaluation };
}
