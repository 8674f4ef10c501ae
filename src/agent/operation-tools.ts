import type { Step, ToolDefinition } from "../api/actions.js";
import { CustodyError } from "../core/errors.js";
import { readInput } from "../sdk/operations/decode.js";
import { withoutAbsent } from "./strict-schema.js";

/** One tool that a provider cannot take would fail every request, so it is refused before the first. */
export function checkOffered(operations: readonly ToolDefinition[], otherTools: readonly { name: string }[]): void {
  const holders = new Map(otherTools.map(({ name }) => [name, "a memory tool"]));
  for (const { name, operation, inputSchema } of operations) {
    const refuse = (cause: string): never => {
      throw new CustodyError("invalid-input", `The operation ${operation} cannot be offered to a model: ${cause}.`);
    };
    if (inputSchema.type !== "object")
      refuse("a tool's input must be an object. Wrap its schema, as in z.object({ value: schema })");
    if (holders.has(name)) refuse(`as a tool it is named ${name}, and so is ${holders.get(name)}. Rename it`);
    holders.set(name, `the operation ${operation}`);
  }
}

/** The step for a model's call of an operation's tool. Input that cannot be read is left for the plan to refuse. */
export function stepFor({ operation, inputSchema }: ToolDefinition, input: unknown): Step {
  const { json, fault } = readInput(input);
  return { op: operation, input: fault || typeof json !== "object" ? input : withoutAbsent(inputSchema, json) };
}
