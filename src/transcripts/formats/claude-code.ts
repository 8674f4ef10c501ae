import { addToGroup, groupBy } from "../../core/groups.js";
import { type Fields, isObject } from "../../core/objects.js";
import { type Block, type Message, opaqueBlock } from "../message.js";
import { type Located, readingAt } from "../places.js";
import { Family, type Reading, type Thread, type Transcript } from "../threads.js";
import { messageTime } from "../timestamps.js";
import { expectFields, fieldsOf, optionalName, stringOf } from "../values.js";
import { decodeAnthropic } from "./anthropic.js";

export const isClaudeCodeRecord = (record: Fields): boolean =>
  typeof record.type === "string" &&
  ("parentUuid" in record ||
    "leafUuid" in record ||
    (isObject(record.message) && (record.type === "user" || record.type === "assistant")) ||
    record.type === "file-history-snapshot" ||
    record.type === "queue-operation");

function decodeRecord(record: Fields): Message | undefined {
  const at = messageTime(record);
  if (record.type === "attachment") return { speaker: "user", blocks: [opaqueBlock(record.attachment, "file")], at };
  if (record.subtype === "local_command" && typeof record.content === "string") {
    return { speaker: "tool", blocks: [{ type: "text", text: record.content }], at };
  }
  if (record.type !== "user" && record.type !== "assistant") return undefined;
  const message = decodeAnthropic({ role: record.type, ...expectFields(record.message, '"message"') });
  const attribute = (block: Block): Block => {
    if (block.type !== "text") return block;
    if (record.isCompactSummary) return { type: "summary", text: block.text };
    return record.isMeta ? { type: "injected", source: "injected-text", text: block.text } : block;
  };
  return { ...message, blocks: message.blocks.map(attribute), at };
}

const promptOf = (args: unknown): string | undefined => stringOf(fieldsOf(args).prompt);

/** A session's records: the main conversation, and a side chain for each sub-agent. */
class Session {
  readonly #id: string | undefined;
  readonly #family = new Family();
  readonly #byRecord = new Map<unknown, Thread | undefined>();
  readonly #byAgent = new Map<string, Thread>();
  /** Older logs give a sub-agent no id, and only its prompt ties it to its call. */
  readonly #byPrompt = new Map<string | undefined, Thread[]>();
  readonly #callers = new Map<string | undefined, Thread>();
  #main: Thread | undefined;

  constructor(id: string | undefined) {
    this.#id = id;
  }

  add({ value, place }: Located): void {
    const record = expectFields(value, "The record");
    if (record.uuid && this.#byRecord.has(record.uuid)) return;
    const message = decodeRecord(record);
    const thread = message ? this.#threadOf(record, message, place) : this.#byRecord.get(record.parentUuid);
    const before = record.parentUuid ?? record.logicalParentUuid;
    const followsGap = Boolean(before) && !this.#byRecord.has(before);
    if (record.uuid && (thread || !followsGap)) this.#byRecord.set(record.uuid, thread);
    if (!message || !thread) return;
    for (const { step } of thread.push({ ...message, partial: followsGap })) {
      if (step.kind === "model") for (const { args } of step.calls ?? []) this.#callers.set(promptOf(args), thread);
      if (step.kind !== "tool") continue;
      const agent = optionalName(fieldsOf(record.toolUseResult).agentId, '"agentId"');
      const prompt = promptOf(step.args);
      const subagent = (agent && this.#byAgent.get(agent)) || (prompt && this.#byPrompt.get(prompt)?.shift());
      if (subagent && subagent !== thread) this.#family.link(step, subagent);
      else if (agent) step.subagent = this.#subagentId(agent);
    }
  }

  transcripts(): Transcript[] {
    return this.#family.transcripts();
  }

  #subagentId(agent: unknown): string | undefined {
    return optionalName(`${this.#id ?? "session"}/agent-${agent}`, "The sub-agent's id");
  }

  #threadOf(record: Fields, { blocks: [first] }: Message, place: string): Thread {
    const header = { format: "claude-code" as const, place };
    if (record.isSidechain !== true) {
      this.#main ??= this.#family.open({ ...header, id: this.#id });
      return this.#main;
    }
    const agent = optionalName(record.agentId, '"agentId"');
    const known = agent ? this.#byAgent.get(agent) : this.#byRecord.get(record.parentUuid);
    if (known && known !== this.#main) return known;
    const prompt = first?.type === "text" ? first.text : "";
    const caller = this.#callers.get(prompt) ?? this.#main;
    const id = this.#subagentId(agent ?? optionalName(record.uuid, '"uuid"') ?? "unnamed");
    const parent = caller?.header.id ?? this.#id;
    // In a file of its own, a sub-agent's log shows nothing of what shaped its prompt.
    const thread = this.#family.open({ ...header, id, parent, partial: !caller || !parent }, caller, true);
    if (agent) this.#byAgent.set(agent, thread);
    else addToGroup(this.#byPrompt, prompt, thread);
    return thread;
  }
}

export function claudeCodeReadings(records: Located[]): Reading[] {
  return [...groupBy(records, ({ value }) => fieldsOf(value).sessionId)].map(([id, group]) => () => {
    const session = new Session(optionalName(id, '"sessionId"'));
    for (const record of group) readingAt(record.place, () => session.add(record));
    return session.transcripts();
  });
}
