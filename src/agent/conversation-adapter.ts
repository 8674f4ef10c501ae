import type { ActResult, Step } from "../api/actions.js";
import type { ConversationOptions, EventInput } from "../api/conversation.js";
import type { Conversation, Custody } from "../api/custody.js";
import type { Operation } from "../api/operations.js";
import { LIMITS } from "../core/limits.js";
import { renderHits } from "../sdk/render.js";
import { callBlock, type Message } from "../transcripts/message.js";
import { Translator } from "../transcripts/translator.js";
import { asCaller, type Caller, linkedToCaller } from "./callers.js";
import { examplesAsInstructions } from "./examples.js";
import { type Execution, runGuarded } from "./guarded.js";
import type { Shown } from "./history.js";
import type { AdapterOptions, ToolCall } from "./options.js";
import { Recorder } from "./recorder.js";

export type Marks = Pick<EventInput & { kind: "tool" }, "relay" | "operation" | "unverified" | "revision">;

/** What the model is told in place of one of the host's tools. */
export interface Answer {
  value: unknown;
  marks: Marks;
}

/** Who will answer a call: a tool that we watch, the framework by itself, or someone out of our sight. */
export type Answerer = "tool" | "framework" | "client";

export interface ReplyOptions {
  answererOf?(tool: string): Answerer;
  /** The part of a call that must be unchanged when it comes back in a history. Default: all of it. */
  essenceOf?(call: ToolCall): ToolCall;
}

const NOT_MADE = "Not run: this call is in the history, but the model was not seen to make it.";

const AUTOMATIC_RECALL = { limit: 5, budget: 2_000 };

/** All that an adapter does to one conversation. It holds no state of its own, so make one in each hook. */
export class ConversationAdapter {
  readonly chat: Conversation;
  readonly #options: AdapterOptions;
  readonly #custody: Custody;

  constructor(custody: Custody, conversation: ConversationOptions, options: AdapterOptions) {
    this.chat = custody.conversation(conversation);
    this.#options = options;
    this.#custody = custody;
  }

  /** For an agent, which is a sub-agent if it runs inside another's tool call. */
  static forAgent(custody: Custody, conversation: ConversationOptions, options: AdapterOptions): ConversationAdapter {
    return new ConversationAdapter(custody, linkedToCaller(conversation), options);
  }

  get #recorder(): Recorder {
    return Recorder.of(this.#custody, this.chat.options);
  }

  /** Whether this process has seen the conversation's history. */
  get warm(): boolean {
    return this.#recorder.warm;
  }

  /** Witnesses whatever is new in the history. The model must not be called unless this resolves. */
  see(shown: Shown): Promise<void> {
    return this.#recorder.see(this.chat.options, examplesAsInstructions(shown, this.#options.examples));
  }

  /** A resumed run starts at a tool call, of a turn that another process may have begun. */
  async catchUp(callId: string | undefined, shown: () => Shown): Promise<void> {
    if (!this.warm || (callId !== undefined && !this.#recorder.history.unrun.has(callId))) await this.see(shown());
  }

  /** Memories to show with the user's message. They are recalled again at each step, so a revoked one drops out. */
  async memories(): Promise<string> {
    const { recall } = this.#options;
    const { request, turn } = this.#recorder.history;
    if (recall === false || turn === undefined || this.#recorder.searched === turn) return "";
    const hits = await this.chat.recall(request.slice(0, LIMITS.queryLength), {
      limit: recall?.limit ?? AUTOMATIC_RECALL.limit,
      budget: recall?.budget ?? AUTOMATIC_RECALL.budget,
      quotesOnlyElsewhere: true,
    });
    if (hits.length === 0) this.#recorder.searched = turn;
    return renderHits(hits);
  }

  /** Witnesses the model's reply, with what its provider ran. No tool may run unless this resolves. */
  async said(reply: Message, { answererOf, essenceOf = (call) => call }: ReplyOptions = {}): Promise<void> {
    const calls = reply.blocks.flatMap((block) => (block.type === "call" && !block.hosted ? block : []));
    const made = calls.map(({ id, tool, args }) => essenceOf({ id, tool, args }));
    await this.#recorder.said(this.chat.options, reply, made);
    for (const { id, tool } of calls) {
      if (!id) continue;
      const answerer = answererOf?.(tool) ?? "tool";
      if (answerer !== "client") this.#recorder.history.unrun.add(id);
      if (answerer === "framework") this.#recorder.history.echoed.add(id);
    }
  }

  /** Records a genuine call in the form that the history will hold, where that is not the reply's. */
  made(call: ToolCall): Promise<void> {
    return this.#recorder.made(this.chat.options, call);
  }

  /** For a call that came from a history, which a client may have written. It must not run if there is an answer. */
  async refuseUnlessMade(call: ToolCall): Promise<Answer | undefined> {
    if (await this.#recorder.wasMade(this.chat.options, call)) return undefined;
    return { value: { error: NOT_MADE }, marks: { relay: true } };
  }

  /** Witnesses text that the host added to a request, outside the history. */
  added(message: Message): Promise<void> {
    return this.#recorder.happened(this.chat.options, new Translator({ live: true }).push(message));
  }

  /** Begins a call. Hand the result to `run`, and then to `returned`. */
  start(call: ToolCall, delegates = this.#options.subagents?.includes(call.tool) ?? false): Caller {
    this.#recorder.history.unrun.delete(call.id ?? "");
    return { conversation: this.chat.options, call, delegates, subagents: new Map() };
  }

  /** Plans and applies one call. Equal calls in one turn have one effect. */
  act(step: Step, operations?: Operation[]): Promise<ActResult> {
    const run = this.#options.run ?? this.#recorder.history.turn;
    return this.chat.act(step, { run, witness: false, operations });
  }

  /**
   * Runs one of the host's tools behind its guard, if it has one.
   * An answer comes back only if the tool's own result must not be used: a refusal, or an equal call's result.
   */
  async run(caller: Caller, execution: Execution): Promise<Answer | undefined> {
    const { tool, args } = caller.call;
    const { guards = {} } = this.#options;
    const execute = (): Promise<unknown> => asCaller(caller, execution.execute);
    if (!Object.hasOwn(guards, tool)) return execute().then(() => undefined);
    const outcome = await runGuarded(tool, guards[tool] ?? {}, { ...execution, execute }, (operation) =>
      this.act({ op: tool, input: args }, [operation]),
    );
    return outcome && (outcome.ok ? { value: outcome.result, marks: {} } : { value: outcome, marks: { relay: true } });
  }

  /** Witnesses a result that we saw produced, as the message that the history will hold. */
  returned({ call, delegates, subagents }: Caller, message: Message, marks: Marks): Promise<void> {
    const translator = new Translator({ live: true });
    translator.push({ speaker: "model", blocks: [callBlock(call.id, call.tool, call.args)] });
    const steps = translator.push(message);
    const result = steps.find(({ step }) => step.kind === "tool" && step.tool === call.tool)?.step;
    if (result?.kind === "tool") {
      const { revisions = {}, finalUrl } = this.#options;
      const [subagent, another] = subagents.values();
      Object.assign(result, marks, {
        revision: Object.hasOwn(revisions, call.tool) ? revisions[call.tool] : marks.revision,
        finalUrl: marks.relay || result.error ? undefined : finalUrl?.(call, result.result),
        subagent: delegates && !another && !result.error ? subagent : undefined,
        unverified: marks.unverified || result.unverified || (delegates && !marks.relay && (!subagent || !!another)),
      });
    }
    return this.#recorder.happened(this.chat.options, steps);
  }
}
