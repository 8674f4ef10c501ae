import { Readable } from "node:stream";
import { importInput } from "../../src/api/conversation.js";
import { readTranscripts } from "../../src/transcripts/read.js";

export const streamOf = (input: unknown) =>
  Readable.from([
    Buffer.isBuffer(input) ? input : Buffer.from(typeof input === "string" ? input : JSON.stringify(input)),
  ]);

export const jsonLines = (...values: unknown[]) => values.map((value) => JSON.stringify(value)).join("\n");

/** Reads a file, and holds every transcript to the schema that the engine will decode it with. */
export async function read(input: unknown, format?: any) {
  const transcripts: any[] = [];
  const problems: any[] = [];
  for await (const result of readTranscripts(input instanceof Readable ? input : streamOf(input), {
    name: "f",
    format,
  })) {
    if ("problem" in result) problems.push(result.problem);
    else {
      const { id, user, agent, partial, parent, steps } = result.transcript;
      importInput.parse({ conversation: { id, user, agent, partial, parent, scope: "s" }, steps });
      transcripts.push(result.transcript);
    }
  }
  return { transcripts, problems };
}

export async function readOne(input: unknown, format?: any) {
  const { transcripts, problems } = await read(input, format);
  if (problems.length > 0 || transcripts.length !== 1) throw new Error(JSON.stringify({ problems, transcripts }));
  return transcripts[0];
}

/** A tool event is its name, with `!` if it failed, `?` if unverified and `~` if a relay. */
export const outline = (steps: any[]) =>
  steps
    .map((step) =>
      step.kind === "tool"
        ? `${step.tool}${step.error ? "!" : ""}${step.unverified ? "?" : ""}${step.relay ? "~" : ""}`
        : step.kind,
    )
    .join(" ");

export const user = (content: unknown, more = {}) => ({ role: "user", content, ...more });
export const assistant = (content: unknown) => ({ role: "assistant", content });
export const calls = (...made: [id: string | undefined, name: string, args?: unknown][]) => ({
  role: "assistant",
  content: null,
  tool_calls: made.map(([id, name, args]) => ({
    id,
    type: "function",
    function: { name, arguments: JSON.stringify(args ?? {}) },
  })),
});
export const result = (id: string | undefined, content: unknown) => ({ role: "tool", tool_call_id: id, content });
