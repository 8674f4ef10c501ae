import * as z from "zod";
import type { Caller } from "../../agent/callers.js";
import type { Marks } from "../../agent/conversation-adapter.js";
import type { ReplyOrigin } from "../../agent/request.js";
import { conversationOptions } from "../../api/conversation.js";
import { name } from "../../core/fields.js";
import { decodeJson, invalid } from "../../transcripts/values.js";

// What a client carries from one call to the next, so that any server can take the next. It needs no signature: the
// same token could witness whatever it says.

const flag = z.boolean().optional();

const ticket = z.strictObject({
  conversation: conversationOptions,
  call: z.strictObject({ id: name.optional(), tool: name }),
  delegates: z.boolean(),
  marks: z.strictObject({ relay: flag, operation: flag, unverified: flag, revision: name.optional() }),
});

const origin = z.strictObject({ context: name.nullish(), prefix: name.optional(), unverified: flag });

function read<Value>(schema: z.ZodType<Value>, text: string, field: string, from: string): Value {
  const { data } = schema.safeParse(decodeJson(text));
  if (data === undefined) throw invalid(`"${field}" is not one that ${from} gave. Pass it on unchanged.`);
  return data;
}

export const ticketFor = ({ conversation, call: { id, tool }, delegates }: Caller, marks: Marks): string =>
  JSON.stringify({ conversation, call: { id, tool }, delegates, marks });

export function readTicket(text: string, field: string): { caller: Caller; marks: Marks } {
  const { marks, call, ...rest } = read(ticket, text, field, "turns.begin");
  return { caller: { ...rest, call: { ...call, args: undefined }, subagents: new Map() }, marks };
}

export const readOrigin = (text: string): ReplyOrigin => read(origin, text, "request", "turns.prepare");
