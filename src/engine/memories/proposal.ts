import { proposal } from "../../api/conversation.js";
import { describeIssues, jsonText } from "../../core/decode.js";
import { messageOf } from "../../core/errors.js";
import { hyphenated, label } from "../../core/fields.js";
import { LIMITS } from "../../core/limits.js";
import { looseName } from "../../core/near-names.js";
import type { Policy } from "../../core/policy.js";
import { fold } from "../../core/text/fold.js";
import { type Wording, wordingOf } from "../../core/text/quote.js";
import { safeText } from "../../core/text/safe-text.js";
import type { TimeInput } from "../../core/time.js";
import { type Authority, authority, NOTE } from "../../core/vocabulary.js";

export interface DecodedProposal extends Wording {
  content: string;
  authority: Authority;
  key?: string;
  source?: string;
  report?: string;
  expires?: TimeInput;
}

export interface Malformed {
  faults: string;
  /** Of whatever text it had, so that `why` can find the denial. */
  folded?: string;
}

/** The claimed name goes into the ledger, so anything that is not a plain name is left out. */
function claimedAuthority(claimed: string | null | undefined): Authority {
  const name = claimed && hyphenated(claimed).toLowerCase();
  if (!name) return NOTE;
  return authority(label.safeParse(name).success ? safeText(name) : "(not a name)");
}

/** The policy's own spelling of a claimed authority, if it has that one or just one that is spelt nearly so. */
export function authorityIn({ authorities }: Policy, claimed: Authority): Authority {
  if (claimed === NOTE || authorities.has(claimed)) return claimed;
  const [only, second] = [...authorities.keys()].filter((name) => looseName(name) === looseName(claimed));
  return only === undefined || second !== undefined ? claimed : authority(only);
}

const faultsOf = (error: unknown): string => messageOf(error).replace(/\.$/, "");

function contentText(content: string | object): string | Malformed {
  if (typeof content === "string") return safeText(content);
  try {
    const json = jsonText(content, "content", LIMITS.contentLength);
    return json === "{}" ? { faults: "content: must not be empty" } : safeText(json);
  } catch (tooMuch) {
    return { faults: faultsOf(tooMuch) };
  }
}

export function decodeProposal(input: unknown): DecodedProposal | Malformed {
  const { data, error } = proposal.safeParse(input);
  if (!data) {
    const text = (input as { content?: unknown } | null)?.content;
    const folded = typeof text === "string" && text.length <= LIMITS.contentLength ? fold(safeText(text)) : undefined;
    return { faults: describeIssues(error), folded };
  }
  const content = contentText(data.content);
  if (typeof content !== "string") return content;
  const decoded: DecodedProposal = {
    content,
    ...wordingOf(content),
    authority: claimedAuthority(data.claimedAuthority),
    key: data.key ? safeText(data.key).toLowerCase() : undefined,
    source: data.source?.trim() || undefined,
    expires: data.expires === "" ? undefined : (data.expires ?? undefined),
  };
  if (data.selfReport === undefined || data.selfReport === null) return decoded;
  try {
    return { ...decoded, report: safeText(jsonText(data.selfReport, "selfReport", LIMITS.selfReportLength)) };
  } catch (tooMuch) {
    return { faults: faultsOf(tooMuch), folded: decoded.folded };
  }
}
