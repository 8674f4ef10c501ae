import { existsSync } from "node:fs";
import type { EventInput } from "../../api/conversation.js";
import { evidenceOf } from "../../mcp/results.js";
import { isTaskReport, TASK_REPORT, tasksIn } from "../../transcripts/formats/claude-code-records.js";
import { Translator } from "../../transcripts/translator.js";
import { fieldsOf, stringOf } from "../../transcripts/values.js";
import { callIdOf, type HookInput, toolOf } from "./input.js";
import type { Sessions } from "./sessions.js";
import type { Workspace } from "./workspace.js";

export interface Surroundings {
  workspace: Workspace;
  sessions: Sessions;
}

/** How a pasted picture or file shows in a prompt. */
const PLACEHOLDER = /\[(?:Image|PDF|Document|Audio) #\d+\]/;
const MENTION = /(?<!\S)@(?:"([^"\n]+)"|(\S+))/g;
/** How Claude Code hands the model's own plan to the session that carries it out. */
const PLAN = /^Implement the following plan:/;

export const fileEvent = (file_path: string, workspace: Workspace): EventInput => ({
  kind: "tool",
  tool: "Read",
  args: { file_path },
  unverified: !workspace.holds(file_path),
});

/** A local sub-agent's tool results are witnessed in its session's conversation, so its report adds no source. */
export function reportEvent(text: string, { sessions }: Surroundings): EventInput {
  const tasks = tasksIn(text);
  const relay = tasks.length > 0 && tasks.every((task) => sessions.isLocalAgent(task));
  return { kind: "tool", tool: TASK_REPORT, result: text, relay, unverified: !relay };
}

/** Claude Code puts a file that is named with `@` in the prompt, and no hook sees its text. */
function mentioned(prompt: string, workspace: Workspace): EventInput[] {
  const names = new Set([...prompt.matchAll(MENTION)].map(([, quoted, bare]) => quoted ?? (bare as string)));
  return [...names].flatMap((name): EventInput[] => {
    if (/^[\w.-]+:.*:\/\//.test(name)) return [{ kind: "tool", tool: "attachment", args: { name }, unverified: true }];
    const file_path = [name, name.replace(/#.*|[.,;:!?)]{1,9}$/, "")].find((each) =>
      existsSync(workspace.locate(each)),
    );
    return file_path ? [fileEvent(file_path, workspace)] : [];
  });
}

/** Not every prompt is typed: a background task's report comes as one, and so does a prompt that a model scheduled. */
export function promptEvents(text: string, around: Surroundings): EventInput[] {
  if (isTaskReport(text)) return [reportEvent(text, around)];
  const files = mentioned(text, around.workspace);
  if (PLACEHOLDER.test(text)) files.push({ kind: "tool", tool: "attachment", unverified: true });
  if (around.sessions.wasScheduled(text))
    return [{ kind: "tool", tool: "scheduled-prompt", result: text, unverified: true }, ...files];
  if (PLAN.test(text)) return [{ kind: "model", text }, ...files];
  const steps = new Translator({ live: true }).push({ speaker: "user", blocks: [{ type: "text", text }] });
  return [...steps.map(({ step }) => step as EventInput), ...files];
}

const startsLocalAgent = (tool: string, response: unknown): boolean =>
  (tool === "Agent" || tool === "Task") && ["completed", "async_launched"].includes(String(fieldsOf(response).status));

/** The id of the local sub-agent that this call started. */
export function agentStartedBy(input: HookInput): string | undefined {
  const response = input.fields.tool_response;
  return startsLocalAgent(toolOf(input), response) ? stringOf(fieldsOf(response).agentId) : undefined;
}

export function resultEvent(input: HookInput, { workspace, sessions }: Surroundings): EventInput {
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
    relay:
      startsLocalAgent(tool, response) ||
      (tool === "TaskOutput" && sessions.isLocalAgent(String(fieldsOf(args).task_id))),
    unverified: !tool.startsWith("mcp__") && workspace.isLeftBy(tool, args, response),
  };
}
