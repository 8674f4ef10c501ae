import type { ResultBlock } from "../transcripts/message.js";

export interface WithdrawnCall {
  id: string | undefined;
  /** Absent if no such tool is known. */
  tool: string | undefined;
  result: ResultBlock | undefined;
  /** The result is our own or the framework's answer, so what it says of the call is true. */
  isOurs: boolean;
}

function outcomeOf({ result, isOurs }: WithdrawnCall): string {
  if (!result) return "no result";
  const { value, error } = result;
  const answer = !isOurs ? "" : typeof value === "string" ? value : (JSON.stringify(value) ?? "");
  if (/"status":"(?:unknown|applying)"/.test(answer)) return "outcome unknown";
  if (/"status":"needs_review"|"verdict":"QUARANTINE"/.test(answer)) return "waits for review";
  return error || /"ok":false|"verdict":"DENY"/.test(answer) ? "did not succeed" : "succeeded";
}

/** The line that stands where text was withdrawn. It holds none of that text. */
export function noticeFor(calls: readonly WithdrawnCall[]): string {
  const counts = new Map<string, number>();
  for (const call of calls) {
    const named = `${call.tool ?? "another tool"} (${outcomeOf(call)})`;
    counts.set(named, (counts.get(named) ?? 0) + 1);
  }
  const listed = [...counts].map(([named, count]) => (count > 1 ? `${named} ${count} times` : named)).join(", ");
  const tools = listed && ` Tools called there: ${listed}. Do not repeat a call that succeeded.`;
  return `[Text was withdrawn here, because it may come from a source that is no longer trusted.${tools}]`;
}
