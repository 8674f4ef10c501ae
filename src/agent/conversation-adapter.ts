import type { ActResult, PlanOptions, Step } from "../api/actions.js";
import type { ConversationOptions, EventInput } from "../api/conversation.js";
import type { Conversation, Custody } from "../api/custody.js";
import type { Operation } from "../api/operations.js";
import { callBlock, type Message } from "../transcripts/message.js";
import { Translator } from "../transcripts/translator.js";
import { asCaller, type Caller, linkedToCaller } from "./callers.js";
import { examplesAsInstructions } from "./examples.js";
import { type Execution, runGuarded } from "./guarded.js";
import type { Shown } from "./history.js";
import { callName } from "./identity.js";
import type { AdapterOptions, ToolCall } from "./options.js";
import { Recorder } from "./recorder.js";
import { type PreparedRequest, prepareRequest, type ReplyOrigin, showWhole } from "./request.js";

export type Marks = Pick<EventInput & { kind: "tool" }, "relay" | "operation" | "unverified" | "revision">;

/** What the model is told in place of one of the host's tools. */
export interface Answer {
  value: unknown;
  marks: Marks;
}

/** Who will answer a call: a tool that we watch, the framework by itself, or someone out of our sight. */
export type Answerer = "tool" | "framework" | "client";

export interface ReplyOptions {
  /** From `prepare`. A reply whose request we did not prepare depends on every earlier event. */
  origin?: ReplyOrigin;
  answererOf?(tool: string): Answerer;
  /** The part of a call that must be unchanged when it comes back in a history. Default: all of it. */
  essenceOf?(call: ToolCall): ToolCall;
}

/** What a server knows of a call that an agent in another process made. */
export interface RemoteCall {
  recorder: Recorder;
  /** An earlier delivery may have reached some server. */
  resent: boolean;
}

/** For a guarded tool that did not run: the refusal, or an equal call's result. */
export const answerInPlaceOfTool = (outcome: ActResult): Answer =>
  outcome.ok ? { value: outcome.result, marks: {} } : { value: outcome, marks: { relay: true } };

const NOT_MADE = "Not run: this call is in the history, but the model was not seen to make it.";
const UNFINISHED_TURN_WAIT = 30_000;

/** All that an adapter does to one conversation. Make one in each hook: it is bound to the call that it runs. */
export class ConversationAdapter {
  chat: Conversation;
  readonly #options: AdapterOptions;
  readonly #custody: Custody;
  #call: Partial<ToolCall> | undefined;
  readonly #remote: RemoteCall | undefined;

  constructor(custody: Custody, conversation: ConversationOptions, options: AdapterOptions, remote?: RemoteCall) {
    this.#remote = remote;
    this.chat = custody.conversation(conversation);
    this.#options = options;
    this.#custody = custody;
  }

  /** For an agent, which is a sub-agent if it runs inside another's tool call. */
  static forAgent(custody: Custody, conversation: ConversationOptions, options: AdapterOptions): ConversationAdapter {
    return new ConversationAdapter(custody, linkedToCaller(conversation), options);
  }

  get #recorder(): Recorder {
    return this.#remote?.recorder ?? Recorder.of(this.#custody, this.chat.options);
  }

  /** Whether this process has seen the conversation's history. */
  get warm(): boolean {
    return this.#recorder.warm;
  }

  /** Witnesses whatever is new in the history. */
  see(shown: Shown): Promise<void> {
    return this.#recorder.see(this.chat.options, examplesAsInstructions(shown, this.#options.examples));
  }

  /** A resumed run starts at a tool call, of a turn that another process may have begun. */
  async catchUp(callId: string | undefined, shown: () => Shown): Promise<void> {
    if (!this.warm || (callId !== undefined && !this.#recorder.history.unrun.has(callId))) await this.see(shown());
    this.actFor(this.replyThatMade(callId));
    if (callId) this.carryOut({ id: callId });
  }

  /** What it does from here on is this call of the model's, which has its effect once however often it is sent. */
  carryOut(call: Partial<ToolCall>): void {
    this.#call = call;
  }

  /** Only a call that becomes a plan is held to one effect, so only those are counted. */
  async #count(calls: readonly ToolCall[]): Promise<void> {
    if (calls.length === 0) return;
    const { guards = {} } = this.#options;
    const operations = this.#custody.actions.tools().map(({ name }) => name);
    const planned = calls.filter(({ tool }) => Object.hasOwn(guards, tool) || operations.includes(tool));
    for (const call of planned) await this.#recorder.countCall(this.chat.options, callName(call));
  }

  replyThatMade(callId: string | undefined): string | undefined {
    return this.#recorder.history.callers.get(callId ?? "")?.event?.id;
  }

  /** From here on it carries out this reply's calls, so a reset by another request cannot part them from it. */
  actFor(reply: string | undefined): void {
    if (reply !== undefined) this.chat = this.#custody.conversation({ ...this.chat.options, reply });
  }

  /** The same, for a host that shows the model all of it, and cannot leave out what is revoked. */
  seeUnedited(shown: Shown): Promise<void> {
    const recorder = this.#recorder;
    return recorder.see(this.chat.options, shown, () => showWhole(this.chat, recorder.history, recorder.recalled));
  }

  /** Witnesses what is new, and says how to change the request. The model must not be called unless this resolves. */
  async prepare(whole: Shown): Promise<PreparedRequest> {
    const { chat } = this;
    const recorder = this.#recorder;
    const { examples, recall } = this.#options;
    const shown = examplesAsInstructions(whole, examples);
    const { edits, ...prepared } = await recorder.see(chat.options, shown, () =>
      prepareRequest({ chat, history: recorder.history, recalled: recorder.recalled, shown, recall }),
    );
    const skipped = whole.views.length - shown.views.length;
    return {
      ...prepared,
      edits: skipped === 0 ? edits : new Map([...edits].map(([index, edit]) => [index + skipped, edit])),
    };
  }

  /** Witnesses the model's reply, with what its provider ran. No tool may run unless this resolves. */
  async said(reply: Message, options: ReplyOptions = {}): Promise<string | undefined> {
    const { origin = { unverified: true }, answererOf, essenceOf = (call: ToolCall): ToolCall => call } = options;
    const calls = reply.blocks.flatMap((block) => (block.type === "call" && !block.hosted ? block : []));
    const made = calls.map(({ id, tool, args }) => essenceOf({ id, tool, args }));
    const stored = await this.#recorder.said(this.chat.options, reply, made, origin, this.#remote?.resent);
    await this.#count(made);
    for (const { id, tool } of calls) {
      if (!id) continue;
      if (stored) this.#recorder.history.callers.set(id, stored);
      const answerer = answererOf?.(tool) ?? "tool";
      if (answerer !== "client") this.#recorder.history.unrun.add(id);
      if (answerer === "framework") this.#recorder.history.echoed.add(id);
    }
    // A turn can also end on a call, at a step limit or a tool that the client runs, and no later hook then says so.
    this.chat.learnInBackground({ delay: calls.length > 0 ? UNFINISHED_TURN_WAIT : 0 });
    return stored?.event?.id;
  }

  /** Records a genuine call in the form that the history will hold, where that is not the reply's. */
  async made(call: ToolCall): Promise<void> {
    await this.#recorder.made(this.chat.options, call);
    // Without an id, its name is not the reply's either.
    if (!call.id) await this.#count([call]);
  }

  /** For a call that came from a history, which a client may have written. It must not run if there is an answer. */
  async refuseUnlessMade(call: ToolCall): Promise<Answer | undefined> {
    const { known, reply } = await this.#recorder.findCall(this.chat.options, call);
    // A call with no id may equal one of an earlier reply.
    if (call.id !== undefined) this.actFor(reply);
    this.carryOut(call);
    return known ? undefined : { value: { error: NOT_MADE }, marks: { relay: true } };
  }

  /** Witnesses text that the host added to a request, outside the history. */
  added(message: Message): Promise<void> {
    return this.#recorder.happened(
      this.chat.options,
      new Translator({ live: true }).push(message),
      this.#remote?.resent,
    );
  }

  /** Begins a call. Hand the result to `run`, and then to `returned`. */
  start(call: ToolCall, delegates = this.#options.subagents?.includes(call.tool) ?? false): Caller {
    this.#recorder.history.unrun.delete(call.id ?? "");
    return { conversation: this.chat.options, call, delegates, subagents: new Map() };
  }

  /** What holds the call that it carries out to one effect. */
  async planOptions(): Promise<Pick<PlanOptions, "run" | "call">> {
    const run = this.#options.run ?? this.#recorder.history.turn;
    const call = this.#call && (await this.#recorder.newestCall(this.chat.options, callName(this.#call)));
    return { run, call };
  }

  /** Plans and applies one call. Equal calls in one turn have one effect. */
  async act(step: Step, operations?: Operation[]): Promise<ActResult> {
    return this.chat.act(step, { ...(await this.planOptions()), witness: false, operations });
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
    return outcome && answerInPlaceOfTool(outcome);
  }

  /** Witnesses a result that we saw produced, as the message that the history will hold. */
  returned(
    { conversation, call, delegates, subagents }: Caller,
    message: Message,
    marks: Marks,
    endedAt?: string,
  ): Promise<void> {
    const translator = new Translator({ live: true });
    translator.push({ speaker: "model", blocks: [callBlock(call.id, call.tool, call.args)] });
    const steps = translator.push(message);
    const result = steps.find(({ step }) => step.kind === "tool" && step.tool === call.tool)?.step;
    if (result?.kind === "tool") {
      const { revisions = {}, finalUrl } = this.#options;
      const [subagent, another] = subagents.values();
      Object.assign(result, marks, {
        // The next request leaves out its revoked items, so they must not taint the reply's other calls. A file
        // that came with it may be one of theirs, and must be revoked with them.
        shorten: steps.length === 1 || undefined,
        revision: Object.hasOwn(revisions, call.tool) ? revisions[call.tool] : marks.revision,
        finalUrl: marks.relay || result.error ? undefined : (endedAt ?? finalUrl?.(call, result.result)),
        subagent: delegates && !another && !result.error ? subagent : undefined,
        unverified: marks.unverified || result.unverified || (delegates && !marks.relay && (!subagent || !!another)),
      });
    }
    return this.#recorder.happened({ ...this.chat.options, reply: conversation.reply }, steps, this.#remote?.resent);
  }
}
