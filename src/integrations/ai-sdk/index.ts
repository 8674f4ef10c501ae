import { type LanguageModel, stepCountIs, type Tool, type ToolSet } from "ai";
import { ConversationAdapter } from "../../agent/conversation-adapter.js";
import { type Documents, documentsFor } from "../../agent/documents.js";
import { type AdapterOptions, checkOptions, checkUser } from "../../agent/options.js";
import { asDeclared, nameTaken, ownTools } from "../../agent/own-tools.js";
import type { ConversationOptions } from "../../api/conversation.js";
import type { Custody } from "../../api/custody.js";
import { CustodyError } from "../../core/errors.js";
import { governModel, type Run } from "./model.js";
import { governTool, offerTool } from "./tools.js";

export type { AdapterOptions, ToolCall } from "../../agent/options.js";
export type { RetrievedDocument } from "../../api/conversation.js";
export { type ModelEmbedderOptions, modelEmbedder } from "./embedder.js";
export { type ModelLearnerOptions, modelLearner } from "./learner.js";

export interface AiSdkOptions extends AdapterOptions {
  conversation: ConversationOptions;
  /** The retrieved text that you put in the prompt. A function is called before each step. */
  documents?: Documents<void>;
}

type Hook = (options: never) => Overrides | undefined | PromiseLike<Overrides | undefined>;
type Overrides = { model?: LanguageModel; tools?: ToolSet; prepareStep?: Hook; prepareCall?: Hook; stopWhen?: unknown };

/** As many as a `ToolLoopAgent` takes by default. */
const MOST_STEPS = 20;

/** What each wrapper of ours wraps. A hook hands them back to us, and nothing may be witnessed twice. */
const originals = new WeakMap<object, unknown>();
const original = <T>(value: T): T => (originals.get(value as object) as T | undefined) ?? value;
const offered = new WeakSet<Tool>();

function wrapped<T>(value: T, wrap: (inner: T) => T & object): T {
  const wrapper = wrap(original(value));
  if (wrapper !== original(value)) originals.set(wrapper, original(value));
  return wrapper;
}

/**
 * Puts the settings of `generateText`, `streamText` or a `ToolLoopAgent` under custody.
 * A model or tools that `prepareStep` or `prepareCall` swaps in are covered too.
 */
export function withCustody<const Settings extends { model: LanguageModel; tools?: ToolSet }>(
  custody: Custody,
  { conversation, documents, ...options }: AiSdkOptions,
  settings: Settings,
): Settings {
  checkOptions(options, "withCustody");
  checkUser(conversation);
  const govern = (): ConversationAdapter => ConversationAdapter.forAgent(custody, conversation, options);
  const ours = ownTools(custody, options);
  const run: Run = {
    govern,
    documents: () => documentsFor(documents, undefined),
    declared: () => asDeclared(custody, ours),
    governed: new Set(),
    rawInputs: new Map(),
  };

  function governTools(given: ToolSet): ToolSet {
    const theirs = Object.entries(given).filter(([, tool]) => !offered.has(tool));
    const tools = new Map(theirs.map(([name, tool]) => [name, wrapped(tool, (own) => governTool(name, own, run))]));
    for (const own of ours) {
      if (tools.has(own.name)) throw nameTaken(own.name);
      const tool = offerTool(own, run);
      offered.add(tool);
      tools.set(own.name, tool);
    }
    for (const [name, tool] of tools) if (tool.execute) run.governed.add(name);
    const unguarded = Object.keys(options.guards ?? {}).find((name) => !given[name]?.execute);
    if (unguarded) {
      const fix = "Fix the name. A tool that the provider or the client runs cannot be guarded.";
      throw new CustodyError("invalid-input", `guards: no tool named ${unguarded} has an execute function. ${fix}`);
    }
    return Object.fromEntries(tools) as ToolSet;
  }

  const governHook =
    (hook: Hook): Hook =>
    async (given) => {
      const overrides = await hook(given);
      return overrides && cover(overrides);
    };

  function cover(given: Overrides): Overrides {
    const covered = { ...given };
    if (given.model) covered.model = wrapped(given.model, (model) => governModel(model, run));
    if (given.tools) covered.tools = governTools(given.tools);
    if (given.prepareStep) covered.prepareStep = wrapped(given.prepareStep, governHook);
    if (given.prepareCall) covered.prepareCall = wrapped(given.prepareCall, governHook);
    return covered;
  }

  const covered = cover({ ...settings, tools: settings.tools ?? {} });
  // A host with no tools expects text, and after the SDK's single step a call of ours would leave it none.
  if (Object.keys(settings.tools ?? {}).length === 0) covered.stopWhen ??= stepCountIs(MOST_STEPS);
  return covered as Settings;
}
