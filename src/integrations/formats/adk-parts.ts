import type { ToolCall } from "../../agent/options.js";
import type { Fields } from "../../core/objects.js";
import { fieldsOf, stringOf } from "../../transcripts/values.js";

// ADK's shapes, as far as we read them, and what holds for it in every language.

export interface Part {
  text?: string;
  thought?: boolean;
  functionCall?: { id?: string; name?: string; args?: Fields };
  functionResponse?: { id?: string; name?: string; response?: Fields };
}

export interface Content {
  role?: string;
  parts?: Part[];
}

export interface AdkEvent {
  id?: string;
  author?: string;
  invocationId?: string;
  content?: Content;
  nodeInfo?: { path?: string; messageAsOutput?: boolean };
}

/** ADK's own tools that hand back nothing but the model's words. */
export const RELAYS: ReadonlySet<string> = new Set([
  "transfer_to_agent",
  "exit_loop",
  "finish_task",
  "consolidate_context",
  "set_model_response",
]);

/** ADK gives a call its id only after the reply has been witnessed. */
export const essenceOf = ({ tool, args }: ToolCall): ToolCall => ({ tool, args: args ?? {} });

/** A system instruction is a string, a part, a content or a list of those. */
export function textsIn(instruction: unknown): string[] {
  if (Array.isArray(instruction)) return instruction.flatMap(textsIn);
  const { text, parts } = fieldsOf(instruction);
  return parts ? textsIn(parts) : [stringOf(instruction) ?? stringOf(text) ?? []].flat();
}
