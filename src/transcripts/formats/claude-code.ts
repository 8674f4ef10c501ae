import type { TranscriptStep } from "../../api/conversation.js";
import { addToGroup, groupBy } from "../../core/groups.js";
import { type Fields, isObject } from "../../core/objects.js";
import type { Message } from "../message.js";
import { type Located, readingAt } from "../places.js";
import { Family, type Reading, type Thread, type Transcript } from "../threads.js";
import { expectFields, fieldsOf, optionalName, stringOf } from "../values.js";
import { decodeRecord, TASK_REPORT, tasksIn, usedNoTool } from "./claude-code-records.js";

export const isClaudeCodeRecord = (record: Fields): boolean =>
  typeof record.type === "string" &&
  ("parentUuid" in record ||
    "leafUuid" in record ||
    (isObject(record.message) && (record.type === "user" || record.type === "assistant")) ||
    record.type === "file-history-snapshot" ||
    record.type === "queue-operation");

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
  /** The sub-agents that were started in the background. Their answers come as reports. */
  readonly #launched = new Set<string>();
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
      if (step.kind === "tool") this.#link(step, fieldsOf(record.toolUseResult), thread);
    }
  }

  /** The sub-agent whose answer a result is, and whether that is known to hold nothing from a tool. */
  #answerIn(step: TranscriptStep & { kind: "tool" }, outcome: Fields): { agent?: string; isBare: boolean } {
    if (step.tool !== TASK_REPORT)
      return { agent: optionalName(outcome.agentId, '"agentId"'), isBare: outcome.totalToolUseCount === 0 };
    const [task = "", another] = tasksIn(String(step.result));
    const agent = another === undefined && this.#launched.has(task) ? task : undefined;
    return { agent, isBare: usedNoTool(String(step.result)) };
  }

  #link(step: TranscriptStep & { kind: "tool" }, outcome: Fields, thread: Thread): void {
    const { agent, isBare } = this.#answerIn(step, outcome);
    const isLaunch = outcome.status === "async_launched";
    if (agent && isLaunch) this.#launched.add(agent);
    const prompt = promptOf(step.args);
    const subagent = (agent && this.#byAgent.get(agent)) || (prompt && this.#byPrompt.get(prompt)?.shift());
    if (subagent && subagent !== thread) this.#family.link(step, subagent);
    else if (agent && (isLaunch || isBare)) Object.assign(step, { relay: true, unverified: undefined });
    else if (agent) step.subagent = this.#subagentId(agent);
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
