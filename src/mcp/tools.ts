import type { CallToolResult, ServerContext, Tool } from "@modelcontextprotocol/server";
import { type MemoryTool, recallTool, rememberTool, whyTool } from "../agent/memory-tools.js";
import { checkOffered, stepFor } from "../agent/operation-tools.js";
import type { Step, ToolDefinition } from "../api/actions.js";
import type { Conversation, Custody } from "../api/custody.js";
import type { Runs } from "./runs.js";

/** A tool as we offer it. It gets the arguments unchecked, so that a refusal is recorded and can name the fault. */
export interface Offered {
  definition: Tool;
  currentSchema?(custody: Custody): Promise<object>;
  run(chat: Conversation, args: Record<string, unknown>, request: ServerContext["mcpReq"]): Promise<CallToolResult>;
}

export const answer = (value: unknown, isError = false): CallToolResult => ({
  content: [{ type: "text", text: typeof value === "string" ? value : JSON.stringify(value) }],
  ...(isError && { isError }),
});

const memoryTool = (
  { name, description, inputSchema, currentSchema, run }: MemoryTool<unknown>,
  readOnlyHint: boolean,
): Offered => ({
  definition: {
    name,
    description,
    inputSchema: inputSchema as Tool["inputSchema"],
    annotations: { readOnlyHint, destructiveHint: false, openWorldHint: false },
  },
  currentSchema,
  run: async (chat, args) => answer(await run(chat, args)),
});

const READING_TOOLS = [memoryTool(recallTool, true), memoryTool(whyTool, true)];

/** Told of quotes alone, a model would claim the user's authority, be denied, and try again with other words. */
const rememberAlone: MemoryTool<unknown> = {
  ...rememberTool,
  description:
    `${rememberTool.description} This server cannot see the user's messages, so save what they said as a note: ` +
    'give "claimedAuthority" and "source" only for the result of one of this server\'s own tools.',
};

async function propose(chat: Conversation, step: Step): Promise<CallToolResult> {
  const { id: plan, status, approver, problems } = await chat.plan([step]);
  const message = "This connection can only propose plans. The application applies a plan that is ready or approved.";
  return answer(
    { plan, status, ...(approver && { approver }), message, problems: problems.map((each) => each.message) },
    status === "refused",
  );
}

/** Without `runs` an operation is only planned, which is all that an agent's token may do. */
function operationTool(operation: ToolDefinition, runs: Runs | undefined): Offered {
  const { name, description, inputSchema, external } = operation;
  return {
    definition: {
      name,
      description,
      inputSchema: inputSchema as Tool["inputSchema"],
      annotations: { openWorldHint: external },
    },
    async run(chat, input) {
      const step = stepFor(operation, input);
      if (!runs) return propose(chat, step);
      const result = await runs.act(chat, step);
      return answer(result, !result.ok);
    },
  };
}

/** `alone` is for a server to which nobody reports the user's messages. */
export function ownTools(operations: readonly ToolDefinition[], runs: Runs | undefined, alone: boolean): Offered[] {
  checkOffered(operations, [rememberTool, recallTool, whyTool]);
  return [
    memoryTool(alone ? rememberAlone : rememberTool, false),
    ...READING_TOOLS,
    ...operations.map((operation) => operationTool(operation, runs)),
  ];
}
