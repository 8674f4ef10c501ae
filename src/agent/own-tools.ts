import type { ToolDefinition } from "../api/actions.js";
import type { Custody } from "../api/custody.js";
import { CustodyError, hasCode } from "../core/errors.js";
import type { Answer, ConversationAdapter } from "./conversation-adapter.js";
import { MEMORY_TOOLS } from "./memory-tools.js";
import { checkOffered, stepFor } from "./operation-tools.js";
import type { AdapterOptions } from "./options.js";
import { strictSchema } from "./strict-schema.js";

/** A tool that we run ourselves. It takes the model's arguments unchecked, so that a refusal can name the fault. */
export interface OwnTool {
  name: string;
  description: string;
  inputSchema: object;
  currentSchema?(custody: Custody): Promise<object>;
  /** `raw` is the model's JSON text, where the framework shows it: only there can a duplicate key be seen. */
  run(adapter: ConversationAdapter, input: unknown, raw?: string): Promise<Answer>;
}

const memoryTools = MEMORY_TOOLS.map(
  (tool): OwnTool => ({
    ...tool,
    async run({ chat }: ConversationAdapter, input: unknown): Promise<Answer> {
      try {
        return { value: await tool.run(chat, input), marks: { relay: true } };
      } catch (error) {
        if (!hasCode(error, "invalid-input", "limit-exceeded")) throw error;
        return { value: { error: error.message }, marks: { relay: true } };
      }
    },
  }),
);

const operationTool = (definition: ToolDefinition): OwnTool => ({
  name: definition.name,
  description: definition.description,
  inputSchema: definition.inputSchema,
  async run(adapter: ConversationAdapter, input: unknown, raw?: string): Promise<Answer> {
    const value = await adapter.act(stepFor(definition, raw ?? input));
    // What an outside API answers is not the application's word, so only a rule can give it a class.
    return { value, marks: value.ok ? { operation: !definition.external } : { relay: true } };
  },
});

export function ownTools(custody: Custody, { memoryTools: memory = true, operations }: AdapterOptions): OwnTool[] {
  const defined = custody.actions.tools();
  const missing = operations?.find((name) => !defined.some((tool) => tool.operation === name));
  if (missing) {
    const fix = 'Fix the name, or add it to "operations" where you open the store.';
    throw new CustodyError("invalid-input", `There is no operation named ${missing}. ${fix}`);
  }
  const offered = defined.filter(({ operation }) => operations?.includes(operation) ?? true);
  const others = memory ? memoryTools : [];
  checkOffered(offered, others);
  return [...others, ...offered.map(operationTool)];
}

/** The tools as they are to be declared in the next request. `strict` is OpenAI's mode of that name. */
export const asDeclared = (custody: Custody, tools: readonly OwnTool[], { strict = false } = {}): Promise<OwnTool[]> =>
  Promise.all(
    tools.map(async (tool) => {
      const schema = (await tool.currentSchema?.(custody)) ?? tool.inputSchema;
      return { ...tool, inputSchema: strict ? strictSchema(schema) : schema };
    }),
  );

export function nameTaken(tool: string): CustodyError {
  return new CustodyError(
    "invalid-input",
    `The agent already has a tool named ${tool}, whose writes would bypass custody. Remove it, or rename it.`,
  );
}
