import type { EventInput } from "../api/conversation.js";
import { LIMITS } from "../core/limits.js";
import { History, type Shown } from "./history.js";

/**
 * The messages and results of a history that has been witnessed, under the ids that the store knows, in batches that
 * each fit in one call. Sending them restores the text that has aged out, and changes nothing else.
 */
export function eventsToResend(shown: Shown, subagent: boolean): EventInput[][] {
  const batches: EventInput[][] = [];
  let room = 0;
  for (const { event, fresh } of new History().catchUp({ ...shown, documents: undefined }, subagent)) {
    if (fresh || (event.kind !== "user" && event.kind !== "tool")) continue;
    const length = JSON.stringify(event).length;
    if (length > room || batches.at(-1)?.length === LIMITS.eventsPerCall) {
      batches.push([]);
      room = LIMITS.eventLength;
    }
    batches.at(-1)?.push({ ...event, shown: false });
    room -= length;
  }
  return batches;
}
