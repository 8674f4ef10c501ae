import {
  type BaseAgent,
  BaseTool,
  type Context,
  type InvocationContext,
  type RunAsyncToolRequest,
  type ToolProcessLlmRequest,
} from "@google/adk";
import { digestOf } from "../../agent/identity.js";
import { nameTaken, type OwnTool } from "../../agent/own-tools.js";

type Declaration = ReturnType<BaseTool["_getDeclaration"]>;
type Run = (request: RunAsyncToolRequest, self?: BaseTool) => Promise<unknown>;
type Around = (run: Run, request: RunAsyncToolRequest) => Promise<unknown>;

/** Declares one of our tools. The plugin answers its calls in `beforeToolCallback`. */
export class OfferedTool extends BaseTool {
  readonly own: OwnTool;

  constructor(own: OwnTool) {
    super(own);
    this.own = own;
  }

  override _getDeclaration(): Declaration {
    return { name: this.name, description: this.description, parametersJsonSchema: this.own.inputSchema };
  }

  override runAsync(): Promise<never> {
    return Promise.reject(new Error(`${this.name} runs only through the custody plugin.`));
  }
}

export async function offer(tools: readonly OfferedTool[], request: ToolProcessLlmRequest): Promise<void> {
  const { toolsDict, allowedTools, config } = request.llmRequest;
  // Gemini 2 refuses function calling beside a response schema or a built-in tool, so we do not bring it in there.
  const callsFunctions = config?.tools?.some((tool) => "functionDeclarations" in tool);
  const declare = callsFunctions || !(config?.responseSchema || config?.tools?.length);
  for (const tool of tools) {
    if (Object.hasOwn(toolsDict, tool.name)) throw nameTaken(tool.name);
    if (allowedTools && !allowedTools.includes(tool.name)) continue;
    if (declare) await tool.processLlmRequest(request);
    else toolsDict[tool.name] = tool;
  }
}

const revisions = new WeakMap<BaseTool, string>();
const arounds = new WeakMap<Context, Around>();

export const revisionOf = (tool: BaseTool): string | undefined => revisions.get(tool);

/**
 * No callback tells whether a tool ran or something answered in its place, so `runAsync` is wrapped, once.
 * The wrapper changes only the calls named here.
 */
export function aroundCall(tool: BaseTool, context: Context, around: Around): void {
  arounds.set(context, around);
  if (revisions.has(tool)) return;
  revisions.set(tool, digestOf(tool._getDeclaration() ?? tool.description));
  const { runAsync } = tool;
  const run: Run = (request, self = tool) => runAsync.call(self, request);
  tool.runAsync = (request) => {
    const wrap = arounds.get(request.toolContext);
    arounds.delete(request.toolContext);
    return wrap ? wrap(run, request) : run(request);
  };
}

/** `AgentTool` builds a `Runner` with no plugins. This view of it lets `attach` join each run of its agents. */
export function attached(tool: BaseTool, attach: (context: InvocationContext) => Promise<void>): BaseTool {
  const view = (agent: BaseAgent | undefined): BaseAgent | undefined =>
    agent &&
    Object.assign(Object.create(agent), {
      findAgent: (name: string) => view(agent.findAgent(name)),
      findSubAgent: (name: string) => view(agent.findSubAgent(name)),
      async *runAsync(context: InvocationContext): ReturnType<BaseAgent["runAsync"]> {
        await attach(context);
        yield* agent.runAsync(context);
      },
    });
  return Object.assign(Object.create(tool), { agent: view(Reflect.get(tool, "agent")) });
}

/** A tool may ask the user for something, and ADK then calls it again with the answer. */
export function waitingFor({ actions, functionCallId = "" }: Context): string | undefined {
  const asked = actions.requestedAuthConfigs[functionCallId] ?? actions.requestedToolConfirmations[functionCallId];
  return asked ? "The tool waits for a credential or a confirmation." : undefined;
}
