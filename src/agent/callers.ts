import { AsyncLocalStorage } from "node:async_hooks";
import type { ConversationOptions } from "../api/conversation.js";
import type { ToolCall } from "./options.js";

type Address = { id: string; scope: string; user: string | null };

/** A tool call in progress, and the conversations that ran inside it. */
export interface Caller {
  conversation: ConversationOptions;
  call: ToolCall;
  /** The tool gives its sub-agent nothing but the model's words. */
  delegates: boolean;
  subagents: Map<string, Address>;
}

const current = new AsyncLocalStorage<Caller>();
const addressOf = ({ id, scope, user }: ConversationOptions): Address => ({ id, scope, user: user ?? null });

export const asCaller = <Result>(caller: Caller, run: () => Result): Result => current.run(caller, run);

/** Whether this code runs in a tool that the conversation's own model called. */
export const isInToolOf = ({ id }: ConversationOptions): boolean => current.getStore()?.conversation.id === id;

/** An agent that runs inside a tool call is a sub-agent: its prompt has the role `user`, but no person typed it. */
export const linkedToCaller = (conversation: ConversationOptions): ConversationOptions =>
  linkedTo(current.getStore(), conversation);

/** The same, where the tool runs in another process. It adds the conversation to the caller's sub-agents. */
export function linkedTo(caller: Caller | undefined, conversation: ConversationOptions): ConversationOptions {
  if (!caller) return conversation;
  const parent = addressOf(caller.conversation);
  // LangGraph hands the caller's thread id down to an agent that a tool invokes.
  const inherited = conversation.id === parent.id || parent.id.startsWith(`${conversation.id}/`);
  const id = inherited ? [parent.id, caller.call.tool, caller.call.id ?? []].flat().join("/") : conversation.id;
  // Any other tool may have put text of its own in the prompt, such as a page that it fetched.
  const partial = conversation.partial || !caller.delegates;
  // It is told of its caller's user, so unless it names another, what it saves is theirs.
  const { user, shared } = conversation.user === undefined ? caller.conversation : conversation;
  const parentReply = conversation.parent ? conversation.parentReply : caller.conversation.reply;
  const linked = { parent, ...conversation, parentReply, user, shared: conversation.shared ?? shared, id, partial };
  caller.subagents.set(JSON.stringify(addressOf(linked)), addressOf(linked));
  return linked;
}
