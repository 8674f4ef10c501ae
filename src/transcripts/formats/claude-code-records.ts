import type { Fields } from "../../core/objects.js";
import { type Block, type Message, opaqueBlock } from "../message.js";
import { messageTime } from "../timestamps.js";
import { expectFields, fieldsOf, stringOf } from "../values.js";
import { decodeAnthropic } from "./anthropic.js";

/** The tool under which the report of a background task is witnessed. */
export const TASK_REPORT = "task-notification";

/** Attachments that hold only Claude Code's own instructions and state, as its system prompt does. */
const OWN_ATTACHMENTS: ReadonlySet<unknown> = new Set(
  `environment date date_change model language output_style session_context credential_org remote_session_change
  prompt_snapshot instructions nested_memory skill_listing agent_listing_delta deferred_tools_delta
  deferred_tools_record mcp_instructions_delta command_permissions auto_mode plan_mode plan_mode_exit
  plan_mode_reentry task_reminder todo_reminder total_tokens_reminder silent_turn_reminder batching_reminder_sent
  bash_output_audience_note compact_file_reference token_usage budget_usd hook_cancelled`.split(/\s+/),
);

export const isHookOutput = ({ type }: Fields): boolean => String(type).startsWith("hook_");

const isOwn = (attachment: Fields): boolean =>
  OWN_ATTACHMENTS.has(attachment.type) || (attachment.type === "hook_success" && !attachment.content);

export const isTaskReport = (text: string): boolean => /^\s*<task-notification>/.test(text);

/** The tasks that a report names. Its text may name others than its own. */
export const tasksIn = (report: string): string[] =>
  Array.from(report.matchAll(/<task-id>([^<]{1,200})<\/task-id>/g), ([, id]) => id as string);

/** Whether the figures after an agent's answer say that it called no tool. */
export const usedNoTool = (report: string): boolean =>
  /<tool_uses>0<|\btool_uses: 0\b/.test(report.slice(Math.max(0, report.lastIndexOf("</result>"))));

/** A message in the user's role, whose `origin` may say that no person typed it. */
function userMessage(message: Fields, { origin, isMeta, isCompactSummary }: Fields): Message {
  const decoded = decodeAnthropic({ role: "user", ...message });
  const isTyped = !isMeta && (fieldsOf(origin).kind ?? "human") === "human";
  const attribute = (block: Block): Block => {
    if (block.type !== "text") return block;
    const { text } = block;
    if (isCompactSummary) return { type: "summary", text };
    if (isTaskReport(text)) return { type: "injected", source: TASK_REPORT, text };
    return isTyped ? block : { type: "injected", source: "injected-text", text };
  };
  return { ...decoded, blocks: decoded.blocks.map(attribute) };
}

function attachmentMessage(value: unknown): Message {
  const attachment = fieldsOf(value);
  if (isOwn(attachment)) return { speaker: "system", blocks: [{ type: "notice", text: String(attachment.type) }] };
  // What is typed, or reported, while the model works.
  if (attachment.type === "queued_command" && attachment.prompt) {
    const isPrompt = attachment.commandMode === "prompt";
    return userMessage({ content: attachment.prompt }, { ...attachment, isMeta: attachment.isMeta || !isPrompt });
  }
  return { speaker: "user", blocks: [opaqueBlock(value, "file")] };
}

function messageOf(record: Fields): Message | undefined {
  if (record.type === "attachment") return attachmentMessage(record.attachment);
  const output = record.subtype === "local_command" ? stringOf(record.content) : undefined;
  if (output) return { speaker: "tool", blocks: [{ type: "text", text: output }] };
  if (record.type !== "user" && record.type !== "assistant") return undefined;
  const message = expectFields(record.message, '"message"');
  return record.type === "user" ? userMessage(message, record) : decodeAnthropic({ role: "assistant", ...message });
}

/** `undefined` for a record that the model is not shown. */
export function decodeRecord(record: Fields): Message | undefined {
  const at = messageTime(record);
  const message = messageOf(record);
  return message && { ...message, at };
}
