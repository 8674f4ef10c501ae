import { classesOf } from "./basis.js";
import type { GateFacts } from "./gate.js";
import type { Policy } from "./policy.js";
import { NOTE, type Rule } from "./vocabulary.js";

const either = (names: readonly string[] = []): string => names.join(" or ") || "none";

/** Why a proposal was denied, for a person who asks later. `reasonFor` tells the model how to try again. */
export function denialSummary(rule: Rule | undefined, facts: GateFacts | undefined, policy: Policy): string {
  if (!facts) return "The agent's proposal was not well formed, or repeated text that the user had marked private.";
  const claimed = facts.claimedAuthority;
  const { from, by } = policy.authorities.get(claimed) ?? {};
  const lead = `The agent proposed it as ${claimed}`;
  switch (rule) {
    case "unknown-authority":
      return "The agent claimed an authority that the policy does not have.";
    case "writer-not-authorized":
      return claimed === NOTE
        ? "The agent proposed it as a note, and the policy allows none."
        : `${lead}, which only these agents may claim: ${either(by)}.`;
    case "source-not-witnessed":
      return "The agent named a source that its conversation had not used.";
    case "source-cannot-establish-authority":
      return facts.quote && classesOf(facts.speakers).every((each) => from?.includes(each))
        ? `${lead}, from a result that may only repeat what an untrusted source said.`
        : `${lead}, which needs a source of class ${either(from)}. Its source had the class ${either(classesOf(facts.speakers))}.`;
    case "evidence-required":
      return `${lead}, which needs a source's exact words. ${facts.echo ? "The tool had only repeated the agent's own words." : "No message or tool result had them."}`;
    case "revoked-source":
      return `It depends on a source that had been ${facts.taint ?? "revoked"}.`;
    default:
      return `The policy denied it under the rule ${rule}.`;
  }
}
