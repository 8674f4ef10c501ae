import type { EventInput } from "../../api/conversation.js";
import { cutPrivate } from "../../core/text/private.js";
import { hitsIn } from "../../core/text/recalled-block.js";
import { type Piece, splitUserText } from "../../core/text/user-text.js";

export interface UserMessage {
  /** What the person typed, less what they marked private. Empty if they typed nothing. */
  typed: string;
  privatePassages: string[];
  /** Whatever else the message holds. */
  others: EventInput[];
}

/** Past this, the other parts of a message are one event, so that its size bounds the work under the lock. */
const MOST_PARTS = 100;

function eventOf(piece: Piece): EventInput {
  const { type, text } = piece;
  if (type === "notice") return { kind: "system", text };
  if (type === "summary") return { kind: "model", text, unverified: true };
  if (type === "memories") return { kind: "recall", hits: hitsIn(text, true) };
  return { kind: "tool", tool: type === "injected" ? piece.source : "injected-text", result: text, unverified: true };
}

const joined = (pieces: readonly Piece[]): string => pieces.map(({ text }) => text).join("\n\n");

/** Private text is cut last, or a tag that a page opens could take the end of the page's own section with it. */
export function readUserMessage(
  text: string,
  userTags: readonly string[] | undefined,
  isNeutral?: (text: string) => boolean,
): UserMessage {
  const pieces = splitUserText(text, userTags).map(
    (piece): Piece =>
      piece.type === "injected" && isNeutral?.(piece.text) ? { type: "notice", text: piece.text } : piece,
  );
  const others = pieces.filter(({ type }) => type !== "text");
  if (others.length > MOST_PARTS) {
    others.push({ type: "injected", source: "injected-text", text: joined(others.splice(MOST_PARTS)) });
  }
  const prose = others.length === 0 ? text : joined(pieces.filter(({ type }) => type === "text"));
  const { text: typed, cut } = cutPrivate(prose, true);
  return { typed, privatePassages: cut, others: others.map(eventOf) };
}
