import type { ModelContext, Shortened } from "../api/conversation.js";
import type { Conversation } from "../api/custody.js";
import type { ResultBlock } from "../transcripts/message.js";
import type { Step } from "./entries.js";
import type { Thread } from "./withdrawal.js";

/** What is left of each result that is revoked only for some of its items. One whose call is revoked goes with that. */
export async function shortenResults(
  chat: Conversation,
  { placed, shown }: Thread,
  context: ModelContext,
): Promise<Map<Step, Shortened>> {
  const results = new Map<Step, Shortened>();
  if (!context.shortenable) return results;
  const incidentsOn = new Map(context.shortenable.map(({ id, incidents }) => [id, incidents.join()]));
  const revoked = new Set(context.revoked);
  for (const { answers, index } of placed) {
    for (const [step, caller] of answers) {
      const { stored, callId } = step;
      const event = stored.event?.id ?? "";
      const incidents = incidentsOn.get(event);
      if (incidents === undefined || caller.ids.flat().some((id) => revoked.has(id))) continue;
      if (stored.remainder?.incidents !== incidents) {
        const answering = shown
          .decode(index)
          .blocks.filter((block): block is ResultBlock => block.type === "result" && block.id === callId);
        // An edit names a result by its call's id, so two that share one cannot be told apart.
        if (answering.length !== 1) continue;
        const { shortened } = await chat.shorten({ event, result: answering[0]?.value });
        stored.remainder = { incidents, shortened };
      }
      if (stored.remainder.shortened) results.set(step, stored.remainder.shortened);
    }
  }
  return results;
}
