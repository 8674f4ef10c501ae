import { hash } from "node:crypto";
import type { EventInput } from "../api/conversation.js";
import { canonicalJson } from "../core/canonical.js";
import { jsonText } from "../core/decode.js";
import { LIMITS } from "../core/limits.js";
import type { Translated } from "../transcripts/translator.js";
import type { ToolCall } from "./options.js";

/** An event with a digest that is the same when it happens and whenever a host sends it again. */
export interface Identified {
  event: EventInput;
  digest: string;
  callId: string | undefined;
}

/** Keys are sorted, because a history kept in PostgreSQL's `jsonb` comes back in another order. */
function stable(value: unknown, field: string): unknown {
  if (value === undefined || typeof value === "string") return value;
  return JSON.parse(canonicalJson(JSON.parse(jsonText(value, field, LIMITS.eventLength))));
}

export const digestOf = (value: unknown): string =>
  hash("sha256", JSON.stringify(stable(value, "A definition")), "base64url").slice(0, 22);

function stableEvent(event: EventInput): EventInput {
  if (event.kind === "tool") {
    const { tool, args, result } = event;
    return { ...event, args: stable(args, `The args of ${tool}`), result: stable(result, `The result of ${tool}`) };
  }
  if (event.kind !== "model" || !event.calls) return event;
  return {
    ...event,
    calls: event.calls.map(({ tool, args }) => ({ tool, args: stable(args, `The args of ${tool}`) })),
  };
}

/** Arguments are left out: a framework fills in defaults between the model's call and its history. */
function essence(event: EventInput, callId: string | undefined): unknown {
  if (event.kind === "tool") return [event.tool, callId, event.result];
  if (event.kind === "model") return [event.text, event.calls?.map(({ tool }) => tool)];
  return event.kind === "recall" ? event.hits : event.text;
}

/** A time in a message is dropped, since a client may have written it. */
export function identify({ step, callId }: Translated): Identified {
  const { at: _, ...timeless } = step as EventInput;
  const event = stableEvent(timeless);
  return { event, callId, digest: digestOf(JSON.stringify([event.kind, essence(event, callId)])) };
}

/** An event that says that we saw the model make this call. No history can produce its id. It has no class or text. */
export const callReceipt = ({ id, tool, args }: ToolCall): EventInput & { id: string } => ({
  kind: "system",
  text: "",
  id: `call.${digestOf(JSON.stringify([id, tool, stable(args, `The args of ${tool}`)]))}`,
});

/** What a history knows a call by: its id or, if the framework keeps none, its tool and arguments. */
export const callName = ({ id, tool, args }: Partial<ToolCall>): string =>
  digestOf(id || JSON.stringify([tool, stable(args, `The args of ${tool}`)]));

/** An event that says that the model made a call of this name for the nth time, as some providers use ids again. */
export const nthCallReceipt = (name: string, nth: number): EventInput & { id: string } => ({
  kind: "system",
  text: "",
  id: `made.${name}.${nth}`,
});
