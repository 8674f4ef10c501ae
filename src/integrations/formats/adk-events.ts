import type { Shown } from "../../agent/history.js";
import { matches } from "../../agent/snapshot.js";
import { decodeAdk } from "../../transcripts/formats/adk.js";
import type { Message } from "../../transcripts/message.js";
import { decodeJson } from "../../transcripts/values.js";
import type { AdkEvent, Part } from "./adk-parts.js";

/** Whether the agent of this name is one whose model calls we see. `undefined` if there is no such agent. */
export type IsModelAgent = (name: string) => boolean | undefined;

const textOf = ({ content }: AdkEvent): string => (content?.parts ?? []).map(({ text }) => text ?? "").join("");

const makesCalls = ({ content }: AdkEvent): boolean => (content?.parts ?? []).some((part) => part.functionCall);

const holdsCredential = ({ content }: AdkEvent): boolean =>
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

/** Python's ADK gives a node's input no invocation id. */
function earlierInInvocation(events: readonly AdkEvent[], index: number): AdkEvent[] {
  const { invocationId, nodeInfo } = events[index] as AdkEvent;
  const invocation = invocationId || (nodeInfo?.path && events[index - 1]?.invocationId);
  let start = index;
  while (invocation && events[start - 1]?.invocationId === invocation) start--;
  return events.slice(start, index);
}

/**
 * A person's message opens its invocation. A workflow writes each node's input as the user too, later in it.
 * Python's ADK says which it is: only a node's input has a path.
 */
function isNodeInput(events: readonly AdkEvent[], index: number): boolean {
  const { author, nodeInfo, content } = events[index] as AdkEvent;
  if (author !== "user" || content?.parts?.some((part) => part.functionResponse)) return false;
  return nodeInfo?.path === undefined ? earlierInInvocation(events, index).length > 0 : nodeInfo.path !== "";
}

/** Whether this call gave an agent this input: its one request, or all its arguments as JSON. */
export const delegates = ({ functionCall }: Part, input: string): boolean =>
  functionCall?.args !== undefined &&
  (functionCall.args.request === input || matches(functionCall.args, decodeJson(input)));

/** The event that a node's input only repeats, or else the event itself. */
export function originalOf(events: readonly AdkEvent[], index: number): number {
  if (!isNodeInput(events, index)) return index;
  const earlier = earlierInInvocation(events, index);
  const input = textOf(events[index] as AdkEvent);
  const place = earlier.findIndex(
    (each) => textOf(each) === input || each.content?.parts?.some((part) => delegates(part, input)),
  );
  return place < 0 ? index : index - earlier.length + place;
}

function decodeEvent(events: readonly AdkEvent[], index: number, isModelAgent: IsModelAgent): Message {
  const event = events[index] as AdkEvent;
  const nothing: Message = { speaker: "system", blocks: [] };
  if (holdsCredential(event)) return nothing;
  const message = decodeAdk(event);
  const { author, nodeInfo } = event;
  if (author && author !== "user") {
    // A remote or hand-written agent read things that we never saw.
    const fromFunction = nodeInfo && nodeInfo.path !== "" && !nodeInfo.messageAsOutput && !makesCalls(event);
    return (isModelAgent(author) ?? !fromFunction) ? message : creditedTo(author, message);
  }
  if (!isNodeInput(events, index)) return message;
  return originalOf(events, index) === index ? creditedTo("workflow-input", message) : nothing;
}

/**
 * A session's events, which name their authors. A model request does not: it retells other agents and summaries
 * as the user, and strips the ids of calls.
 */
export const shownInEvents = (events: readonly AdkEvent[], isModelAgent: IsModelAgent): Shown => ({
  read: decodeAdk,
  views: events.map(({ id }) => id),
  decode: (index) => decodeEvent(events, index, isModelAgent),
});
