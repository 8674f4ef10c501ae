import { hash } from "node:crypto";
import type { MessageList } from "../../api/turns.js";
import type { Fields } from "../../core/objects.js";
import type { DigestedMessages, TurnFormat } from "../../integrations/formats/format.js";

interface HeldMessage {
  message: Fields;
  digest: string;
  /** Names the list up to here by its content, so that every server agrees on it. */
  cursor: string;
  /** Roughly the bytes of the list up to here. */
  weight: number;
}

export interface WholeList extends DigestedMessages {
  cursor: string;
}

const EMPTY = "empty";
const MESSAGE_OVERHEAD = 600;

const digestOf = (text: string): string => hash("sha256", text, "base64url").slice(0, 27);

/** The messages that a client last sent, so that it need send only what follows them. */
export class HeldList {
  #held: HeldMessage[] = [];

  get weight(): number {
    return this.#held.at(-1)?.weight ?? 0;
  }

  /** `undefined` if it follows a list that is not held. */
  extend({ after = EMPTY, messages }: MessageList, format: TurnFormat): WholeList | undefined {
    const kept = this.#held.findLastIndex(({ cursor }) => cursor === after) + 1;
    if (kept === 0 && after !== EMPTY) return undefined;
    const list = this.#held.slice(0, kept);
    for (const message of messages) {
      const { cursor = EMPTY, weight = 0 } = list.at(-1) ?? {};
      const text = JSON.stringify(message);
      const digest = digestOf(text);
      list.push({
        message: format.accept?.(message) ?? message,
        digest,
        cursor: digestOf(cursor + digest),
        weight: weight + 2 * text.length + MESSAGE_OVERHEAD,
      });
    }
    // Agents that run side by side name earlier places in one list.
    if (messages.length > 0) this.#held = list;
    return {
      messages: list.map(({ message }) => message),
      digests: list.map(({ digest }) => digest),
      cursor: list.at(-1)?.cursor ?? EMPTY,
    };
  }
}
