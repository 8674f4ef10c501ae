import type { Edits } from "../../agent/edits.js";
import type { Shown } from "../../agent/history.js";
import type { ToolCall } from "../../agent/options.js";
import type { MessageChange } from "../../api/turns.js";
import type { Fields } from "../../core/objects.js";
import type { Message } from "../../transcripts/message.js";

/** A framework's messages as JSON, each with a digest. */
export interface DigestedMessages {
  messages: readonly Fields[];
  digests: readonly string[];
}

export interface RequestSource {
  history: DigestedMessages;
  /** The request's own messages, where a framework builds them from the history. */
  contents?: readonly Fields[];
  instructionInContents?: boolean;
  agent?: string;
  agents?: Readonly<Record<string, boolean>>;
}

export interface RequestView {
  shown: Shown;
  /** What the request holds that is neither in the history nor an instruction. */
  foreign?: Message;
  /** `withdraw` takes revoked documents out of an instruction. */
  changes(edits: Edits, withdraw?: (instruction: string) => string): MessageChange[];
}

/** How to read and edit one framework's messages when they come as JSON. */
export interface TurnFormat {
  /** Checks a message, and gives it the one spelling that the rest reads. */
  accept?(message: Fields): Fields;
  /** For a reply or a result, by this agent. */
  decode(message: Fields, agent?: string): Message;
  /** For a message that other code added to a request. Default: all its text is from an unknown source. */
  decodeAdded?(message: Fields): Message;
  history(source: RequestSource): Shown;
  /** The same with the request's instructions, and what else only a model call needs. */
  request(source: RequestSource): RequestView;
  /** The part of a call that must be unchanged when it comes back in a history. Default: all of it. */
  essenceOf?(call: ToolCall): ToolCall;
  /** The framework's own tools that hand back nothing but the model's words. */
  relays?: ReadonlySet<string>;
}

/** Several items that are one message. */
export const joinMessages = (items: readonly Message[]): Message => ({
  ...(items[0] as Message),
  blocks: items.flatMap(({ blocks }) => blocks),
  partial: items.some(({ partial }) => partial),
});
