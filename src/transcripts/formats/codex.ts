import { type Fields, isObject } from "../../core/objects.js";
import { type Message, opaqueBlock } from "../message.js";
import { type Located, readingAt } from "../places.js";
import { type Reading, Thread, type Transcript } from "../threads.js";
import { messageTime } from "../timestamps.js";
import { expectFields, fieldsOf, invalid, optionalName, stringOf } from "../values.js";
import { decodeCodexItem, promptsIn } from "./codex-items.js";

const RECORD_TYPES: ReadonlySet<unknown> = new Set(
  "session_meta response_item event_msg compacted turn_context inter_agent_communication".split(" "),
);

export const isCodexRecord = (record: Fields): boolean => RECORD_TYPES.has(record.type) && "payload" in record;

const typeOf = (record: Located | undefined): unknown => fieldsOf(record?.value).type;
const payloadOf = (record: Located | undefined): Fields => fieldsOf(fieldsOf(record?.value).payload);

/** Another agent started the session, so its prompts are a model's words. */
const isDelegated = ({ source, parent_thread_id: parent }: Fields): boolean =>
  Boolean(parent) || source === "mcp" || (isObject(source) && ("subagent" in source || "internal" in source));

/** Codex logs an event for each prompt, and none for what it adds in the user's role. */
function promptTest(records: Located[]): (text: string) => boolean {
  const events = records.filter((record) => typeOf(record) === "event_msg");
  if (events.length === 0) return () => true;
  const prompts = new Set(events.flatMap((event) => promptsIn(payloadOf(event))).map((text) => text.trim()));
  return (text) => prompts.has(text.trim());
}

/** Events repeat the items for the screen, and a compaction's `replacement_history` repeats earlier ones. */
function decodeRecord(record: Fields, isPrompt: (text: string) => boolean): Message | undefined {
  const payload = expectFields(record.payload, '"payload"');
  if (record.type === "response_item") return decodeCodexItem(payload, isPrompt);
  if (record.type === "compacted")
    return { speaker: "model", blocks: [{ type: "summary", text: stringOf(payload.message) ?? "" }] };
  if (record.type !== "inter_agent_communication") return undefined;
  return { speaker: "tool", blocks: [opaqueBlock(payload, record.type)] };
}

function readSession(records: Located[]): Transcript[] {
  const first = records[0] as Located;
  const hasStart = typeOf(first) === "session_meta";
  const meta = hasStart ? payloadOf(first) : {};
  const spawn = fieldsOf(fieldsOf(fieldsOf(meta.source).subagent).thread_spawn);
  const thread = new Thread(
    {
      id: optionalName(meta.id, "The session's id"),
      parent: optionalName(meta.parent_thread_id ?? spawn.parent_thread_id, "The parent session's id"),
      startedAt: messageTime(meta),
      partial: !hasStart || isDelegated(meta) || Boolean(meta.history_base),
      format: "codex",
      place: first.place,
    },
    isDelegated(meta),
  );
  const isPrompt = promptTest(records);
  for (const { value, place } of records) {
    readingAt(place, () => {
      const message = decodeRecord(fieldsOf(value), isPrompt);
      if (message) thread.push({ ...message, at: messageTime(fieldsOf(value)) });
    });
  }
  const transcript = thread.transcript();
  const has = (kind: string): boolean => transcript.steps.some((step) => step.kind === kind);
  // If Codex comes to log its prompts another way, all of the user's words would be lost without a sign.
  if (!has("user") && (has("model") || has("tool")) && !thread.header.partial)
    throw invalid(
      "No message in this Codex session is logged as a prompt, so none can be read as the user's. Check that the file is whole and unedited.",
    );
  return [transcript];
}

/** Files may be joined end to end. But a fork goes on from its own header with a copy of its source, header and all. */
function startsSession(record: Located, session: Located[]): boolean {
  const meta = payloadOf(session[0]);
  if (typeOf(record) !== "session_meta" || payloadOf(record).id === meta.id) return false;
  return !(typeOf(session.at(-1)) === "session_meta" && (meta.forked_from_id || isDelegated(meta)));
}

/** Reads the records of Codex CLI's rollout files. */
export function codexReadings(records: Located[]): Reading[] {
  const sessions: Located[][] = [];
  for (const record of records) {
    const session = sessions.at(-1);
    if (session && !startsSession(record, session)) session.push(record);
    else sessions.push([record]);
  }
  return sessions.map((session) => () => readSession(session));
}
