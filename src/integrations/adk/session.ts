import { type BaseAgent, type Event, getFunctionCalls, isLlmAgent, type Session } from "@google/adk";
import type { Shown } from "../../agent/history.js";
import { decodeAdk } from "../../transcripts/formats/adk.js";
import type { Message } from "../../transcripts/message.js";

const textOf = ({ content }: Event): string => (content?.parts ?? []).map(({ text }) => text ?? "").join("");

const holdsCredential = ({ content }: Event): boolean =>
  (content?.parts ?? []).some(
    (part) => (part.functionCall ?? part.functionResponse)?.name === "adk_request_credential",
  );

/** The same message, with its words credited to a source that we cannot vouch for. */
export function creditedTo(source: string, message: Message): Message {
  const blocks = message.blocks.map((block) =>
    block.type === "text" ? { ...block, type: "injected", source } : block,
  );
  return { ...message, blocks } as Message;
}

/** A person's message opens its invocation. A workflow writes each node's input as the user too, later in it. */
function earlierInInvocation(events: readonly Event[], index: number): Event[] {
  const { invocationId } = events[index] as Event;
  let start = index;
  while (invocationId && events[start - 1]?.invocationId === invocationId) start--;
  return events.slice(start, index);
}

/** The event that a node's input only repeats, or else the event itself. */
export function originalOf(events: readonly Event[], index: number): number {
  const event = events[index] as Event;
  if (event.author !== "user") return index;
  const earlier = earlierInInvocation(events, index);
  const place = earlier.findIndex((each) => textOf(each) === textOf(event));
  return place < 0 ? index : index - earlier.length + place;
}

function decodeEvent(events: readonly Event[], index: number, root: BaseAgent | undefined): Message {
  const event = events[index] as Event;
  const nothing: Message = { speaker: "system", blocks: [] };
  if (holdsCredential(event)) return nothing;
  const message = decodeAdk(event);
  if (event.author !== "user") {
    // A remote or hand-written agent read things that we never saw.
    const author = root?.findAgent(event.author ?? "");
    const fromFunction = event.nodeInfo && !event.nodeInfo.messageAsOutput && !getFunctionCalls(event).length;
    const opaque = author ? !isLlmAgent(author) : fromFunction;
    return opaque && event.author ? creditedTo(event.author, message) : message;
  }
  if (earlierInInvocation(events, index).length === 0) return message;
  return originalOf(events, index) === index ? creditedTo("workflow-input", message) : nothing;
}

/**
 * The session's events, which name their authors. A model request does not: it retells other agents and summaries
 * as the user, and strips the ids of calls.
 */
export function shownIn({ events }: Session, agent?: BaseAgent): Shown {
  // Parallel agents append while this waits its turn.
  const settled = [...events];
  return {
    read: decodeAdk,
    views: settled.map(({ id }) => id),
    decode: (index) => decodeEvent(settled, index, agent?.rootAgent),
  };
}

/** The ids of the calls that a session holds. */
export const callIdsIn = ({ events }: Session): Set<string | undefined> =>
  new Set(events.flatMap(getFunctionCalls).map(({ id }) => id));
