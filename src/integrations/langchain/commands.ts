import {
  type BaseMessage,
  type BaseMessageLike,
  coerceMessageLikeToMessage,
  HumanMessage,
} from "@langchain/core/messages";
import type { Command } from "@langchain/langgraph";

/** `lc_source` is LangChain's own mark for a message that no person wrote. */
function marked(written: BaseMessageLike, earlier: ReadonlySet<string | undefined>): BaseMessageLike {
  const message = coerceMessageLikeToMessage(written);
  if (message.type !== "human" || earlier.has(message.id)) return written;
  const { id, name, content, additional_kwargs } = message;
  return new HumanMessage({ id, name, content, additional_kwargs: { lc_source: "tool", ...additional_kwargs } });
}

/** A tool may add a message in the user's role, which later requests must not show as a person's. */
export function markUsersMessages(command: Command, history: readonly BaseMessage[]): void {
  const update = command._updateAsTuples();
  if (!update.some(([channel]) => channel === "messages")) return;
  // A handoff's update repeats the history.
  const earlier = new Set(history.flatMap(({ id }) => id ?? []));
  const entries = update.map(([channel, value]) => [
    channel,
    channel === "messages" && value
      ? ([value].flat() as BaseMessageLike[]).map((each) => marked(each, earlier))
      : value,
  ]);
  command.update = Array.isArray(command.update) ? entries : Object.fromEntries(entries);
}
