import { ConversationAdapter } from "../agent/conversation-adapter.js";
import { applyEdits } from "../agent/edits.js";
import type { ConversationOptions, Decision } from "../api/conversation.js";
import type { Custody } from "../api/custody.js";
import { isOurRendering } from "../core/text/recalled-block.js";
import { type PromptMessage, promptEditor, shownIn } from "../integrations/ai-sdk/prompt.js";
import { decodeAiSdk } from "../transcripts/formats/ai-sdk.js";

type Reply = (PromptMessage & { role: "assistant" })["content"][number];

/** One chat behind the code that every adapter runs. It stands in for the framework, which the demo does not need. */
export class ScriptedThread {
  /** What the model was last sent. */
  request: PromptMessage[] = [];
  readonly #history: PromptMessage[] = [];
  readonly #custody: Custody;
  readonly #conversation: ConversationOptions;
  readonly #tools: string[];

  constructor(custody: Custody, conversation: ConversationOptions, tools: string[]) {
    this.#custody = custody;
    this.#conversation = conversation;
    this.#tools = [...tools, "remember"];
  }

  userSays(text: string): void {
    this.#history.push({ role: "user", content: [{ type: "text", text }] });
  }

  /** The reply that ends a turn. */
  async modelSays(text: string): Promise<void> {
    const { chat } = await this.#step({ type: "text", text });
    await chat.learn();
  }

  async modelCalls(tool: string, args: object, result: string): Promise<void> {
    await this.#call(tool, args, false, async () => result);
  }

  modelRemembers(content: string): Promise<Decision> {
    return this.#call("remember", { content }, true, ({ chat }) => chat.remember({ content }));
  }

  async #step(reply: Reply): Promise<ConversationAdapter> {
    const adapter = new ConversationAdapter(this.#custody, this.#conversation, {});
    const { edits, origin } = await adapter.prepare({ ...shownIn(this.#history), tools: this.#tools });
    this.request = applyEdits([...this.#history], edits, promptEditor);
    const message: PromptMessage = { role: "assistant", content: [reply] };
    await adapter.said(decodeAiSdk(message), { origin });
    this.#history.push(message);
    return adapter;
  }

  async #call<Result>(
    tool: string,
    args: object,
    relay: boolean,
    execute: (adapter: ConversationAdapter) => Promise<Result>,
  ): Promise<Result> {
    const id = `call-${this.#history.length}`;
    const adapter = await this.#step({ type: "tool-call", toolCallId: id, toolName: tool, input: args });
    const caller = adapter.start({ id, tool, args });
    const result = await execute(adapter);
    const output = { type: "text", value: typeof result === "string" ? result : JSON.stringify(result) } as const;
    const message: PromptMessage = {
      role: "tool",
      content: [{ type: "tool-result", toolCallId: id, toolName: tool, output }],
    };
    await adapter.returned(caller, decodeAiSdk(message), { relay });
    this.#history.push(message);
    return result;
  }
}

function textOf(part: Exclude<PromptMessage["content"], string>[number]): string {
  if (part.type === "text") return part.text;
  if (part.type === "tool-call") return `${part.toolName}(${JSON.stringify(part.input)})`;
  return JSON.stringify(part.type === "tool-result" ? part.output : part);
}

export interface RequestLine {
  role: PromptMessage["role"] | "recalled";
  text: string;
}

function lineOrMemories(role: PromptMessage["role"], text: string): RequestLine[] {
  if (!isOurRendering(text)) return [{ role, text }];
  const records = text.split("\n").filter((line) => line.startsWith("{"));
  return records.map((line) => ({ role: "recalled", text: JSON.parse(line).content }));
}

/** A request as a person would read it: a line for each part, and for each recalled memory. */
export const linesOf = (request: readonly PromptMessage[]): RequestLine[] =>
  request.flatMap(({ role, content }) =>
    (typeof content === "string" ? [content] : content.map(textOf)).flatMap((text) => lineOrMemories(role, text)),
  );
