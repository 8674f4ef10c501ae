import { existsSync } from "node:fs";
import type { EventInput } from "../../api/conversation.js";
import { evidenceOf } from "../../mcp/results.js";
import { Translator } from "../../transcripts/translator.js";
import { fieldsOf } from "../../transcripts/values.js";
import { callIdOf, type HookInput, toolOf } from "./input.js";
import type { Workspace } from "./workspace.js";

const MENTION = /(?<!\S)@(?:"([^"\n]+)"|(\S+))/g;
/** How Claude Code hands the model's own plan to the session that carries it out. */
const PLAN = /^Implement the following plan:/;

/** Claude Code puts a file that is named with `@` in the prompt, and no hook sees its text. */
function mentioned(prompt: string, workspace: Workspace): EventInput[] {
  const names = new Set([...prompt.matchAll(MENTION)].map(([, quoted, bare]) => quoted ?? (bare as string)));
  return [...names].flatMap((name): EventInput[] => {
    if (/^[\w.-]+:.*:\/\//.test(name)) return [{ kind: "tool", tool: "attachment", args: { name }, unverified: true }];
    const file_path = [name, name.replace(/#.*|[.,;:!?)]{1,9}$/, "")].find((each) =>
      existsSync(workspace.locate(each)),
    );
    if (!file_path) return [];
    return [{ kind: "tool", tool: "Read", args: { file_path }, unverified: !workspace.holds(file_path) }];
  });
}

/** Not every prompt is typed: a background task's report comes as one, and so does a prompt that a model scheduled. */
export function promptEvents(text: string, workspace: Workspace, isScheduled: boolean): EventInput[] {
  const files = mentioned(text, workspace);
  if (isScheduled) return [{ kind: "tool", tool: "scheduled-prompt", result: text, unverified: true }, ...files];
  if (PLAN.test(text)) return [{ kind: "model", text }, ...files];
  const steps = new Translator({ live: true }).push({ speaker: "user", blocks: [{ type: "text", text }] });
  return [...steps.map(({ step }) => step as EventInput), ...files];
}

/** A local sub-agent's tool results are witnessed in its session's conversation, so its answer adds no source. */
const isLocalAgent = (tool: string, response: unknown): boolean =>
  (tool === "Agent" || tool === "Task") && ["completed", "async_launched"].includes(String(fieldsOf(response).status));

export function resultEvent(input: HookInput, workspace: Workspace): EventInput {
  const { tool_input: args, tool_response: response, error: failure } = input.fields;
  const [tool, error] = [toolOf(input), input.kind === "PostToolUseFailure"];
  // A file's own text is what the model quotes, and what a memory should hold.
  const text = tool === "Read" ? fieldsOf(fieldsOf(response).file).content : undefined;
  return {
    kind: "tool",
    id: callIdOf(input),
    tool,
    args,
    result: error ? failure : typeof text === "string" ? text : evidenceOf(response),
    error,
    relay: isLocalAgent(tool, response),
    unverified: !tool.startsWith("mcp__") && workspace.isLeftBy(tool, args, response),
  };
}
