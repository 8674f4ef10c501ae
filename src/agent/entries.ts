import type { EventInput, Shortened, Witnessed } from "../api/conversation.js";
import type { Message } from "../transcripts/message.js";

/** What the store says of an event. It is empty until the event has been sent. */
export interface Stored {
  event?: Witnessed["events"][number];
  /** The event that every process takes it for. It is `event`, unless an equal one had been trimmed away. */
  namedId?: string;
  /** For a result: what the store last said that these incidents leave of it. */
  remainder?: { incidents: string; shortened: Shortened | undefined };
}

export interface Step {
  kind: EventInput["kind"];
  stored: Stored;
  /** For a result: the call that it answers. */
  callId?: string;
  /** For a result that holds our rendering of memories: its value. */
  rendering?: unknown;
}

/** One message of a history, with the events that it was witnessed as. */
export interface Entry {
  speaker: Message["speaker"];
  steps: Step[];
  /** The calls that it makes, apart from those that the provider ran. */
  callIds: string[];
}

/** A message that is in the request. */
export interface PlacedEntry extends Entry {
  index: number;
  /** Its results for the calls of earlier messages, each with the message that made the call. */
  answers: Map<Step, PlacedEntry>;
  /** For each step, the ids of its events. A user's message has several if it holds more than their words. */
  ids: string[][];
}

export const isTyped = ({ kind }: Step): boolean => kind === "user";

/** Pairs results with their calls. */
export function placeEntries(entries: readonly Entry[], isAbsent?: (index: number) => boolean): PlacedEntry[] {
  const callers = new Map<string | undefined, PlacedEntry>();
  return entries.flatMap(({ speaker, steps, callIds }, index) => {
    if (isAbsent?.(index)) return [];
    const ids = steps.map(({ stored }) => (stored.event ? [...(stored.event.parts ?? []), stored.event.id] : []));
    const placed: PlacedEntry = { speaker, steps, callIds, index, answers: new Map(), ids };
    for (const step of steps) {
      const caller = callers.get(step.callId);
      if (!caller) continue;
      placed.answers.set(step, caller);
      // Replies that differ only in their arguments read alike, so in a trimmed history only a result can tell which it is.
      const reply = step.stored.event?.reply;
      if (reply) caller.ids[caller.steps.findLastIndex(({ kind }) => kind === "model")] = [reply];
    }
    for (const id of callIds) callers.set(id, placed);
    return placed;
  });
}
