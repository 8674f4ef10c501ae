import { CustodyError } from "../../core/errors.js";
import type { Fields } from "../../core/objects.js";
import { MESSAGE_BYTES } from "../../mcp/identity.js";
import { expectFields, expectName, invalid, optionalName } from "../../transcripts/values.js";

/** One hook event, with the fields that every kind has. */
export interface HookInput {
  kind: string;
  session: string;
  cwd: string | undefined;
  fields: Fields;
}

export async function readHookInput(stream: AsyncIterable<Uint8Array>): Promise<HookInput> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of stream) {
    bytes += chunk.length;
    if (bytes > MESSAGE_BYTES) throw new CustodyError("limit-exceeded", `The event is over ${MESSAGE_BYTES} bytes.`);
    chunks.push(chunk);
  }
  let value: unknown;
  try {
    value = JSON.parse(new TextDecoder().decode(Buffer.concat(chunks)));
  } catch {
    throw invalid("Standard input is not JSON. Run `custody hook` as a Claude Code hook, which sends one event there.");
  }
  const fields = expectFields(value, "The hook event");
  return {
    kind: expectName(fields.hook_event_name, '"hook_event_name"'),
    session: expectName(fields.session_id, '"session_id"'),
    cwd: typeof fields.cwd === "string" ? fields.cwd : undefined,
    fields,
  };
}

export const toolOf = ({ fields }: HookInput): string => expectName(fields.tool_name, '"tool_name"');
export const callIdOf = ({ fields }: HookInput): string | undefined =>
  optionalName(fields.tool_use_id, '"tool_use_id"');
