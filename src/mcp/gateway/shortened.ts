import { type CallToolResult, fromJsonSchema, type JsonSchemaType, type Tool } from "@modelcontextprotocol/server";
import type { Shortened } from "../../api/conversation.js";
import { answer } from "../tools.js";

/**
 * A client refuses a result that does not fit its tool's output schema, unless it is an error. So where the schema
 * requires something that was left out, the text goes as one, and its notice says that the call succeeded.
 */
export async function shortenedAnswer(
  { notice, json }: Shortened,
  schema: Tool["outputSchema"],
): Promise<CallToolResult> {
  const text = `${notice}\n${json}`;
  if (!schema) return answer(text);
  const { validate } = fromJsonSchema(schema as JsonSchemaType)["~standard"];
  const payload: unknown = JSON.parse(json);
  // The wrappers that a rule's paths leave out.
  for (const structuredContent of [payload, { result: payload }, { results: payload }]) {
    if (!(await validate(structuredContent)).issues) return { ...answer(text), structuredContent };
  }
  return answer(text, true);
}
