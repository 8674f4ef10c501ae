import {
  BasePlugin,
  type BaseTool,
  type Context,
  type Event,
  type InvocationContext,
  isAgentTool,
  isFunctionTool,
  type LlmRequest,
  type LlmResponse,
  LoadMemoryTool,
  type Session,
} from "@google/adk";
import type { Caller } from "../../agent/callers.js";
import { ConversationAdapter, type Marks } from "../../agent/conversation-adapter.js";
import { type Documents, documentsFor } from "../../agent/documents.js";
import type { Shown } from "../../agent/history.js";
import { type AdapterOptions, checkOptions } from "../../agent/options.js";
import { asDeclared, type OwnTool, ownTools } from "../../agent/own-tools.js";
import type { ReplyOrigin } from "../../agent/request.js";
import type { ConversationOptions } from "../../api/conversation.js";
import type { Custody } from "../../api/custody.js";
import { CustodyError } from "../../core/errors.js";
import { isObject } from "../../core/objects.js";
import { decodeAdk } from "../../transcripts/formats/adk.js";
import type { Message } from "../../transcripts/message.js";
import { asForeign, RequestContents } from "../formats/adk-contents.js";
import { essenceOf, RELAYS } from "../formats/adk-parts.js";
import { CustodyMemoryService } from "./memory-service.js";
import { instructionsIn, watchAdditions, withdrawDocuments } from "./request.js";
import { callIdsIn, shownIn } from "./session.js";
import { aroundCall, attached, OfferedTool, offer, revisionOf, waitingFor } from "./tools.js";

/** The id defaults to the session's, and the user to the session's. `user: null` is for an agent that serves nobody. */
export type SessionConversation = Omit<ConversationOptions, "id" | "user"> & { id?: string; user?: string | null };

export interface AdkOptions extends AdapterOptions {
  conversation: SessionConversation | ((session: Session) => SessionConversation);
  /** The retrieved text that you put in the instructions or the message. A function is called around each model call. */
  documents?: Documents<Session>;
}

interface SentRequest {
  request: LlmRequest;
  additions(): Message;
}

interface Call {
  caller: Caller;
  marks: Marks;
}

/** Puts every agent of a `Runner` under custody, and the agents that they use as tools. List it first. */
export class CustodyPlugin extends BasePlugin {
  /** For the `Runner`'s `memoryService`, if agents use ADK's own memory tools. */
  readonly memoryService = new CustodyMemoryService((session) => this.#govern(session));

  readonly #custody: Custody;
  readonly #conversation: AdkOptions["conversation"];
  readonly #documents: AdkOptions["documents"];
  readonly #options: AdapterOptions;
  readonly #tools: OwnTool[];
  readonly #calls = new WeakMap<Session, Map<string, Call>>();
  /** The calls that a session held when its run began. A confirmation or a credential resumes one. */
  readonly #earlierCalls = new WeakMap<Session, Set<string | undefined>>();
  readonly #requests = new WeakMap<InvocationContext, SentRequest>();
  /** Kept past the first response, since a stream gives several. */
  readonly #origins = new WeakMap<InvocationContext, ReplyOrigin>();
  /** The newest reply in each agent's run. ADK gives its calls their ids only later. */
  readonly #replies = new WeakMap<InvocationContext, string>();

  constructor(custody: Custody, { conversation, documents, ...options }: AdkOptions) {
    super("custody");
    checkOptions(options, "CustodyPlugin");
    this.#custody = custody;
    this.#conversation = conversation;
    this.#documents = documents;
    this.#options = options;
    this.#tools = ownTools(custody, options);
  }

  override async beforeRunCallback({
    invocationContext,
  }: {
    invocationContext: InvocationContext;
  }): Promise<undefined> {
    const { session, memoryService, liveRequestQueue, pluginManager } = invocationContext;
    if (liveRequestQueue) {
      throw new CustodyError(
        "invalid-input",
        "runLive hides its model requests from plugins, so they cannot be witnessed. Use runAsync.",
      );
    }
    const [first] = Reflect.get(pluginManager, "plugins") as Set<BasePlugin>;
    if (first !== this) {
      const cause = `ADK skips a plugin when an earlier one answers, and ${first?.name} comes before custody.`;
      throw new CustodyError("invalid-input", `${cause} List the custody plugin first.`);
    }
    if (memoryService instanceof CustodyMemoryService) {
      // Made now, because inside a tool call it would be taken for a sub-agent.
      const adapter = this.#govern(session);
      const bound = new CustodyMemoryService((each) => (each === session ? adapter : this.#govern(each)), session);
      Object.assign(invocationContext, { memoryService: bound });
    }
    this.#earlierCalls.set(session, callIdsIn(session));
    const shown = shownIn(session, invocationContext.agent);
    // The user's words cannot be told from the documents until the instructions are known.
    const waits = documentsFor(this.#documents, session).length > 0 && session.events.at(-1)?.author === "user";
    await this.#governRun(invocationContext).see(waits ? { ...shown, views: shown.views.slice(0, -1) } : shown);
  }

  override async beforeModelCallback(params: { callbackContext: Context; llmRequest: LlmRequest }): Promise<undefined> {
    const { callbackContext: toolContext, llmRequest } = params;
    const declared = await asDeclared(this.#custody, this.#tools);
    await offer(
      declared.map((tool) => new OfferedTool(tool)),
      { toolContext, llmRequest },
    );
    const context = toolContext.invocationContext;
    const contents = new RequestContents(llmRequest.contents, [...context.session.events], context.agent?.name);
    const foreign = contents.foreignParts();
    const adapter = this.#governRun(context);
    const { edits, withdrawn, origin } = await adapter.prepare({
      ...this.#shown(context, llmRequest),
      continues: llmRequest.previousInteractionId,
      tools: Object.keys(llmRequest.toolsDict),
      isAbsent: (index) => contents.isAbsent(index),
      otherTexts: () => foreign.flatMap(({ text }) => text ?? []),
    });
    if (foreign.length > 0) await adapter.added(asForeign(foreign));
    if (edits.size > 0) llmRequest.contents = contents.edited(edits).flat();
    withdrawDocuments(llmRequest, withdrawn);
    this.#requests.set(context, { request: llmRequest, additions: watchAdditions(llmRequest) });
    this.#origins.set(context, origin);
  }

  override async afterModelCallback(params: {
    callbackContext: Context;
    llmResponse: LlmResponse;
  }): Promise<undefined> {
    const context = params.callbackContext.invocationContext;
    const sent = this.#requests.get(context);
    this.#requests.delete(context);
    const adapter = sent ? await this.#see(context, sent.request) : this.#governRun(context);
    if (sent) await adapter.added(sent.additions());
    const reply = decodeAdk({ ...params.llmResponse, author: context.agent?.name });
    const id = await adapter.said(reply, { origin: this.#origins.get(context), essenceOf });
    if (id) this.#replies.set(context, id);
  }

  override async beforeToolCallback(params: {
    tool: BaseTool;
    toolArgs: Record<string, unknown>;
    toolContext: Context;
  }): Promise<Record<string, unknown> | undefined> {
    const { tool, toolArgs: args, toolContext } = params;
    const { invocationContext: context, functionCallId: id = "" } = toolContext;
    const adapter = this.#governRun(context);
    const resumed = this.#earlierCalls.get(context.session)?.has(id);
    adapter.actFor(resumed ? adapter.replyThatMade(id) : this.#replies.get(context));
    const caller = adapter.start({ id, tool: tool.name, args }, isAgentTool(tool) || undefined);
    // Until the tool runs, whatever answers is another callback's text.
    const call: Call = { caller, marks: { unverified: true } };
    this.#calls.set(context.session, (this.#calls.get(context.session) ?? new Map()).set(id, call));
    const essence = essenceOf(caller.call);
    // A workflow's own calls follow no reply.
    if (this.#replies.has(context)) adapter.carryOut(essence);
    const refusal = resumed ? await adapter.refuseUnlessMade(essence) : undefined;
    const ours = refusal ?? (tool instanceof OfferedTool ? await tool.own.run(adapter, args) : undefined);
    if (ours) {
      call.marks = ours.marks;
      return isObject(ours.value) ? ours.value : { result: ours.value };
    }
    const served = tool instanceof LoadMemoryTool && context.memoryService instanceof CustodyMemoryService;
    aroundCall(tool, toolContext, async (run, request) => {
      if (
        isFunctionTool(tool) &&
        !toolContext.toolConfirmation?.confirmed &&
        (await tool.checkRequireConfirmation(request.args, toolContext))
      ) {
        // ADK answers by itself, to ask for the confirmation or to report that it was refused.
        call.marks = { relay: true };
        if (!resumed) await adapter.made(essence);
        return run(request);
      }
      call.marks = { revision: revisionOf(tool), relay: served || RELAYS.has(tool.name) };
      const self = isAgentTool(tool) ? attached(tool, (inner) => this.#attach(inner, adapter)) : tool;
      let output: unknown;
      const answer = await adapter.run(caller, {
        async execute() {
          output = await run(request, self);
          return output;
        },
        whyNotDone: () => waitingFor(toolContext),
      });
      // A call that waits may be a workflow's, or have been changed by a callback since the reply.
      if (!resumed && waitingFor(toolContext)) await adapter.made(essence);
      Object.assign(call.marks, answer?.marks);
      return answer ? answer.value : output;
    });
    return undefined;
  }

  /** Results are witnessed here, as the model will read them, after every `afterToolCallback`. */
  override async onEventCallback(params: { invocationContext: InvocationContext; event: Event }): Promise<undefined> {
    const { invocationContext: context, event } = params;
    const calls = this.#calls.get(context.session);
    for (const part of event.content?.parts ?? []) {
      const id = part.functionResponse?.id ?? "";
      const call = part.functionResponse && calls?.get(id);
      if (!call) continue;
      calls?.delete(id);
      const message = decodeAdk({ author: event.author, content: { role: "user", parts: [part] } });
      const witnessed = this.#govern(context.session, event.author).returned(call.caller, message, call.marks);
      // A workflow's agent does not wait for this callback, so waiting here would send its next request without the
      // result. That request queues behind this commit, and if the commit fails it witnesses the result as unknown.
      if (event.nodeInfo) witnessed.catch(() => {});
      else await witnessed;
    }
  }

  override async afterRunCallback({ invocationContext }: { invocationContext: InvocationContext }): Promise<void> {
    await this.#see(invocationContext);
  }

  #govern(session: Session, agent?: string): ConversationAdapter {
    const given = this.#conversation;
    const { id = session.id, user = session.userId, ...rest } = typeof given === "function" ? given(session) : given;
    return ConversationAdapter.forAgent(this.#custody, { agent, ...rest, id, user: user ?? undefined }, this.#options);
  }

  #governRun({ session, agent }: InvocationContext): ConversationAdapter {
    return this.#govern(session, agent?.name);
  }

  async #see(context: InvocationContext, request?: LlmRequest): Promise<ConversationAdapter> {
    const adapter = this.#governRun(context);
    await adapter.see(this.#shown(context, request));
    return adapter;
  }

  #shown({ session, agent, memoryService }: InvocationContext, request?: LlmRequest): Shown {
    const instructions =
      request &&
      instructionsIn(request).map((text) =>
        memoryService instanceof CustodyMemoryService ? memoryService.withoutServed(text) : text,
      );
    return { ...shownIn(session, agent), instructions, documents: documentsFor(this.#documents, session) };
  }

  /** ADK keeps one session for an agent tool across calls, so it is one conversation too. */
  async #attach(invocationContext: InvocationContext, { chat }: ConversationAdapter): Promise<void> {
    const { id, user = null, scope, reads, shared, partial, userTags } = chat.options;
    const conversation = {
      scope,
      reads,
      shared,
      partial,
      userTags,
      user,
      id: `${id}/${invocationContext.session.appName}`,
    };
    const plugin = new CustodyPlugin(this.#custody, { ...this.#options, operations: [], conversation });
    invocationContext.pluginManager.registerPlugin(plugin);
    await plugin.beforeRunCallback({ invocationContext });
  }
}
