import { type Basis, classesOf } from "./basis.js";
import { type GateFacts, untrustedIn } from "./gate.js";
import type { Policy } from "./policy.js";
import { PROVISIONAL_DAYS } from "./provisional.js";
import { NOTE, type Rule } from "./vocabulary.js";

const AS_NOTE = 'leave out "claimedAuthority" to save a note';
const ECHO =
  "a tool result holds these words, but so do the arguments of its call, so they only echo what you sent and do not count as a quote";
const list = (names: readonly string[]): string => (names.length > 0 ? names.join(", ") : "none");

export const malformedReason = (faults: string): string =>
  `Not saved: ${faults}. Send "content", and optionally "claimedAuthority", "key", "source", "expires" and "selfReport".`;

export const provisionalReason = (basis: Basis, policy: Policy): string =>
  `Saved as a provisional note, since an untrusted source (${list(untrustedIn(basis, policy))}) may have shaped it. ` +
  `It is recalled in this scope only, marked unverified, for ${PROVISIONAL_DAYS} days unless a person approves it.`;

function wrongSource(facts: GateFacts, policy: Policy): string {
  const rule = policy.authorities.get(facts.claimedAuthority);
  const lead = `${rule?.review ? "Held for review" : "Not saved"} as ${facts.claimedAuthority}`;
  const needs = `only a source of class ${list(rule?.from ?? [])} can establish it`;
  const speakers = classesOf(facts.speakers);
  const found = !facts.quote
    ? `the sources here are of class ${list(speakers)}`
    : speakers.every((each) => rule?.from.includes(each))
      ? `this result may repeat what came from an untrusted source (${list(untrustedIn(facts.basis, policy))})`
      : `these words come from a source of class ${list(speakers)}`;
  const fix = `Look it up in such a source and copy its words${policy.document.notes ? `, or ${AS_NOTE}` : ""}.`;
  return `${lead}: ${needs}, and ${found}. ${rule?.review ? "A person will decide; do not send it again." : fix}`;
}

/** Says what failed and how to fix the call. Its reader may be a model with one retry. It holds no proposed text. */
export function reasonFor(rule: Rule, facts: GateFacts, policy: Policy): string {
  const claimed = facts.claimedAuthority;
  const known = list([...policy.authorities.keys()]);
  const orNote = policy.document.notes ? `, or ${AS_NOTE}` : "";
  switch (rule) {
    case "malformed":
      return malformedReason("the proposal is malformed");
    case "unknown-authority":
      return `Not saved: the policy has no authority "${claimed}". Use one of: ${known}${orNote}.`;
    case "writer-not-authorized":
      return claimed === NOTE
        ? `Not saved: the policy allows no notes. Set "claimedAuthority" to one of: ${known}, and copy the source's exact words.`
        : `Not saved as ${claimed}: only these agents may claim it: ${list(policy.authorities.get(claimed)?.by ?? [])}. Ask one of them${orNote}.`;
    case "source-not-witnessed":
      return 'Not saved: "source" names no tool or URL that this conversation has used. Give the exact tool name or URL, or leave "source" out.';
    case "source-cannot-establish-authority":
      return wrongSource(facts, policy);
    case "evidence-required":
      if (facts.echo)
        return `Not saved as ${claimed}: ${ECHO}. Copy words that the tool itself added, or read the record with another tool and copy from that${orNote}.`;
      return `Not saved as ${claimed}: "content" matches no user message or tool result in this conversation. Copy the source's exact words into "content"${orNote}.`;
    case "revoked-source":
      return `Not saved: this depends on a source that has been ${facts.taint}. Copy the exact words of the user or of another source instead.`;
    case "context-withheld":
      return "Held for review: an untrusted source may have chosen these words out of a longer passage, and the rest of what the user said is not for other users to see. A person will decide; do not send it again.";
    case "untrusted-basis":
      if (facts.echo)
        return `Held for review: ${ECHO}, and an untrusted source (${list(untrustedIn(facts.basis, policy))}) may have shaped them. To save it at once, copy the exact words of the user, or words that a trusted tool itself added.`;
      return facts.quote
        ? `Held for review: these words come from an untrusted source (${list(untrustedIn(facts.basis, policy))}). They will not be recalled unless a person approves them.`
        : `Held for review: an untrusted source (${list(untrustedIn(facts.basis, policy))}) may have shaped these words. To save it at once, copy the exact words of the user or of a trusted tool into "content".`;
    case "resembles-erased":
      return "Held for review: it shares words with a memory that has been erased. Do not send it again.";
    case "review-required":
      return `Held for review: a person approves every ${claimed} write. Do not send it again.`;
  }
}
