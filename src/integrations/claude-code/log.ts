import { createReadStream } from "node:fs";
import type { EventInput } from "../../api/conversation.js";
import { codeOf, hasCode } from "../../core/errors.js";
import type { Fields } from "../../core/objects.js";
import { decodeRecord, isHookOutput, TASK_REPORT } from "../../transcripts/formats/claude-code-records.js";
import { linesByChunk } from "../../transcripts/lines.js";
import { Translator } from "../../transcripts/translator.js";
import { decodeJson, fieldsOf, stringOf } from "../../transcripts/values.js";
import { fileEvent, reportEvent, type Surroundings } from "./events.js";

/** Spares the parsing of most lines. */
const MAY_BE_UNSEEN = /"type": ?"(?:attachment|image|document)"|<bash-std/;
/** The sources in a user's record that no hook is told of. */
const UNSEEN = /^(?:attachment|bash-std(?:out|err))$/;
const FILE_ATTACHMENTS: readonly unknown[] = [
  "file",
  "edited_text_file",
  "selected_lines_in_ide",
  "opened_file_in_ide",
];

function eventsOf(record: Fields, around: Surroundings): EventInput[] {
  const attachment = fieldsOf(record.attachment);
  const file = FILE_ATTACHMENTS.includes(attachment.type) ? stringOf(attachment.filename) : undefined;
  if (file && around.workspace.holds(file)) return [fileEvent(file, around.workspace)];
  const isAttached = record.type === "attachment";
  // The result of a tool, and what Claude Code adds to it, have had a hook of their own.
  if (!isAttached && (record.type !== "user" || record.isMeta)) return [];
  const message = decodeRecord(record);
  const steps = message ? new Translator({ live: true }).push(message) : [];
  return steps.flatMap(({ step }): EventInput[] => {
    if (step.kind !== "tool" || !(isAttached || UNSEEN.test(step.tool))) return [];
    if (step.tool === TASK_REPORT) return [reportEvent(String(step.result), around)];
    if (isHookOutput(attachment)) return [{ kind: "tool", tool: "hook-output", result: attachment.content }];
    // Only its presence matters, and a file may be larger than an event.
    return [{ kind: "tool", tool: step.tool, args: step.args, unverified: true }];
  });
}

/** A record that cannot be read must taint its session, and not block it for good. */
function eventsOfLine(line: string, around: Surroundings): EventInput[] {
  try {
    return eventsOf(fieldsOf(decodeJson(line)), around);
  } catch (error) {
    if (!hasCode(error, "invalid-input", "limit-exceeded")) throw error;
    return [{ kind: "tool", tool: "attachment", unverified: true }];
  }
}

/**
 * What the session's log shows, from the byte `start` on, to have reached the model past every hook: attachments, and
 * the output of `!` commands. `end` is the start of the last line, which may still be growing.
 */
export async function readUnseen(
  file: string,
  start: number,
  around: Surroundings,
): Promise<{ events: EventInput[]; end: number }> {
  const events: EventInput[] = [];
  let end = start;
  let next = start;
  try {
    for await (const lines of linesByChunk(createReadStream(file, { start }))) {
      for (const { text, bytes } of lines) {
        end = next;
        next += bytes + 1;
        if (typeof text !== "string" || !MAY_BE_UNSEEN.test(text)) continue;
        events.push(...eventsOfLine(text, around).map((event, i) => ({ ...event, id: `log.${end}.${i}` })));
      }
    }
  } catch (error) {
    // Claude Code makes the file with the first message, or never if it keeps no log.
    if (codeOf(error) !== "ENOENT") throw error;
  }
  return { events, end };
}
