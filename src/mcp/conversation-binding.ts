import type { ConversationOptions } from "../api/conversation.js";

export interface ToolCall {
  name: string;
  args: Record<string, unknown>;
  /** Set by the client, and never by its model. */
  meta?: Record<string, unknown>;
}

/** Where the host says that a call belongs. */
export interface ConversationBinding {
  conversation: ConversationOptions;
  /** Called when the call has ended, however it ended. */
  leave?(): void;
}

export type Binder = (call: ToolCall) => ConversationBinding | Promise<ConversationBinding>;

/** All that a launch option may say of a conversation but its id. */
export type Party = Pick<ConversationOptions, "scope" | "reads" | "user" | "agent" | "shared" | "learn">;

/** A server never sees the user's messages, or what other servers returned. */
export const alone = (party: Party, id: string): ConversationBinding => ({
  conversation: { ...party, id, partial: true },
});

/** Whoever minted an agent's token witnesses for it. If they have witnessed nothing, the conversation is partial. */
export const ofToken = (conversation: ConversationOptions): ConversationBinding => ({
  conversation: { ...conversation, resumed: true },
});
