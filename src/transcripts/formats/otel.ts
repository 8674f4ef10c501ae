import { groupBy } from "../../core/groups.js";
import type { Block, Message } from "../message.js";
import { type Located, readingAt } from "../places.js";
import { Family, type Reading, type Thread, type Transcript } from "../threads.js";
import type { Translated } from "../translator.js";
import { decodeJson, fieldsOf, optionalName } from "../values.js";
import { History } from "./otel-history.js";
import { instructionsIn, messagesIn } from "./otel-messages.js";
import { type Span, spansOf } from "./otel-spans.js";

const operation = (span: Span): unknown => span.attributes["gen_ai.operation.name"];
const hasMessages = ({ attributes }: Span): boolean =>
  "gen_ai.input.messages" in attributes || "gen_ai.output.messages" in attributes;
const argumentsOf = (tool: Span): unknown => decodeJson(tool.attributes["gen_ai.tool.call.arguments"]);
const textsOf = (blocks: Block[]): string[] => blocks.flatMap((block) => (block.type === "text" ? [block.text] : []));

/** The spans of one conversation, read in order of their start. */
class Run {
  readonly #family = new Family();
  readonly #byId: Map<string | undefined, Span>;
  readonly #id: string | undefined;
  readonly #user: string | undefined;
  /** By the tool span that a sub-agent ran under. The top agent has none. */
  readonly #histories = new Map<Span | undefined, History>();
  readonly #toolsAwaitingResult = new Set<Span>();
  readonly #askedBy = new Map<string, Thread>();
  readonly #modelTexts = new Map<string, string | undefined>();

  constructor(spans: Span[], id: unknown) {
    this.#byId = new Map(spans.map((span) => [span.id, span]));
    this.#id = optionalName(id, "The conversation's id");
    const users = spans.map(({ attributes }) => attributes["user.id"] ?? attributes["enduser.id"]);
    this.#user = optionalName(users.find(Boolean), '"user.id"');
  }

  startTool(span: Span): void {
    this.#toolsAwaitingResult.add(span);
  }

  addModelCall(span: Span): void {
    const input = [...instructionsIn(span.attributes), ...messagesIn(span.attributes, "gen_ai.input.messages")];
    const agent = this.#agentOf(span);
    const history = this.#historyUnder(this.#callingTool(span, input), span, agent);
    const { thread } = history;
    for (const message of history.newInput(input, span.startedAt)) {
      const blocks = message.blocks.map((block) => this.#attribute(block, message, agent));
      for (const translated of thread.push({ ...message, blocks, agent })) this.#settle(translated, span);
    }
    for (const message of messagesIn(span.attributes, "gen_ai.output.messages")) {
      history.addOutput(message);
      thread.push({ ...message, at: span.endedAt, agent });
      for (const text of textsOf(message.blocks)) this.#modelTexts.set(text, agent);
      for (const block of message.blocks) if (block.type === "call") this.#askedBy.set(block.tool, thread);
    }
  }

  transcripts(): Transcript[] {
    return this.#family.transcripts();
  }

  /** A pipeline hands one agent's answer to the next as the user. */
  #attribute(block: Block, { speaker }: Message, agent: string | undefined): Block {
    if (speaker !== "user" || block.type !== "text" || !this.#modelTexts.has(block.text)) return block;
    return this.#modelTexts.get(block.text) === agent ? block : { type: "summary", text: block.text };
  }

  #lineage(span: Span): Span[] {
    const line = new Set([span]);
    for (const { parent } of line) line.add((parent && this.#byId.get(parent)) || span);
    return [...line];
  }

  #agentOf(span: Span): string | undefined {
    const names = this.#lineage(span).map(({ attributes }) => attributes["gen_ai.agent.name"]);
    return optionalName(names.find(Boolean), '"gen_ai.agent.name"');
  }

  /** Some instrumentations hang a sub-agent beside the tool that runs it, so the times and the prompt count too. */
  #callingTool(span: Span, input: Message[]): Span | undefined {
    const above = this.#lineage(span).find((ancestor) => operation(ancestor) === "execute_tool");
    if (above) return above;
    const running = [...this.#toolsAwaitingResult].filter(
      (tool) => tool.trace === span.trace && tool.start < span.start && span.end <= tool.end,
    );
    const [prompt] = textsOf(input.find(({ speaker }) => speaker === "user")?.blocks ?? []);
    const prompted = running.findLast((tool) => Object.values(fieldsOf(argumentsOf(tool))).includes(prompt));
    return prompted ?? running.findLast((tool) => this.#agentOf(tool) !== this.#agentOf(span));
  }

  #historyUnder(tool: Span | undefined, { place }: Span, agent: string | undefined): History {
    const known = this.#histories.get(tool);
    if (known) return known;
    const name = optionalName(tool?.attributes["gen_ai.tool.name"], '"gen_ai.tool.name"') ?? "";
    const caller = tool && (this.#askedBy.get(name) ?? this.#histories.get(undefined)?.thread);
    const id = tool ? optionalName(`${this.#id ?? "trace"}/${tool.id}`, "The sub-agent's id") : this.#id;
    const parent = caller?.header.id;
    const header = { id, user: this.#user, agent, parent, partial: tool && !parent, format: "otel" as const, place };
    const history = new History(this.#family.open(header, caller, tool !== undefined));
    this.#histories.set(tool, history);
    return history;
  }

  /** Only the tool's own span says that it failed, when it ended, or that a sub-agent ran under it. */
  #settle({ step, callId }: Translated, reader: Span): void {
    if (step.kind !== "tool") return;
    const named = [...this.#toolsAwaitingResult].filter(
      (tool) => tool.attributes["gen_ai.tool.name"] === step.tool && tool.end <= reader.start,
    );
    const tool =
      named.find(({ attributes }) => callId !== undefined && attributes["gen_ai.tool.call.id"] === callId) ??
      named.find((span) => JSON.stringify(argumentsOf(span)) === JSON.stringify(step.args)) ??
      named[0];
    if (!tool) return;
    this.#toolsAwaitingResult.delete(tool);
    if (tool.failed) step.error = true;
    if (tool.endedAt !== undefined) step.at = tool.endedAt;
    const subagent = this.#histories.get(tool);
    if (subagent) this.#family.link(step, subagent.thread);
  }
}

function readRun(spans: Span[], id: unknown): Transcript[] {
  const run = new Run(spans, id);
  // An agent's span sums up the model calls below it, and is read only where they are absent.
  const detailed = new Set(spans.filter((s) => hasMessages(s) && operation(s) !== "invoke_agent").map((s) => s.trace));
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    if (operation(span) === "execute_tool") run.startTool(span);
    else if (hasMessages(span) && (operation(span) !== "invoke_agent" || !detailed.has(span.trace))) {
      readingAt(span.place, () => run.addModelCall(span));
    }
  }
  return run.transcripts();
}

export function otelReadings(items: Located[]): Reading[] {
  const traces = [...groupBy(items.flatMap(spansOf), (span) => span.trace ?? span).values()].map((spans) => {
    const ordered = spans.toSorted((a, b) => a.start - b.start);
    const ids = ordered.map(({ attributes }) => attributes["gen_ai.conversation.id"] ?? attributes["session.id"]);
    return { spans, id: ids.find(Boolean) ?? spans[0]?.trace };
  });
  return [...groupBy(traces, (trace) => trace.id ?? trace).values()].map(
    (group) => () =>
      readRun(
        group.flatMap(({ spans }) => spans),
        group[0]?.id,
      ),
  );
}
