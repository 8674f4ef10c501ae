import { proposal } from "../../api/conversation.js";
import { describeIssues, jsonText } from "../../core/decode.js";
import { messageOf } from "../../core/errors.js";
import { label } from "../../core/fields.js";
import { LIMITS } from "../../core/limits.js";
import { fold } from "../../core/text/fold.js";
import { safeText } from "../../core/text/safe-text.js";
import type { TimeInput } from "../../core/time.js";
import { type Authority, authority, NOTE } from "../../core/vocabulary.js";

export interface DecodedProposal {
  content: string;
  folded: string;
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
  const name = claimed?.trim().toLowerCase();
  if (!name) return NOTE;
  return authority(label.safeParse(name).success ? safeText(name) : "(not a name)");
}

export function decodeProposal(input: unknown): DecodedProposal | Malformed {
  const { data, error } = proposal.safeParse(input);
  if (!data) {
    const text = (input as { content?: unknown } | null)?.content;
    const folded = typeof text === "string" && text.length <= LIMITS.contentLength ? fold(safeText(text)) : undefined;
    return { faults: describeIssues(error), folded };
  }
  const content = safeText(data.content);
  const decoded: DecodedProposal = {
    content,
    folded: fold(content),
    authority: claimedAuthority(data.claimedAuthority),
    key: data.key ? safeText(data.key).toLowerCase() : undefined,
    source: data.source?.trim() || undefined,
    expires: data.expires === "" ? undefined : (data.expires ?? undefined),
  };
  if (data.selfReport === undefined || data.selfReport === null) return decoded;
  try {
    return { ...decoded, report: safeText(jsonText(data.selfReport, "selfReport", LIMITS.selfReportLength)) };
  } catch (tooMuch) {
    return { faults: messageOf(tooMuch).replace(/\.$/, ""), folded: decoded.folded };
  }
}
