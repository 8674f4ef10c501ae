import { CustodyError } from "../core/errors.js";

type LogFields = Record<string, string | number | readonly string[] | undefined>;
export type Log = (level: "info" | "warn" | "error", event: string, fields?: LogFields) => void;

/** An error's message may quote a request, so only its kind and its place in the code are logged. */
export function failureFields(error: unknown): LogFields {
  if (!(error instanceof Error)) return { error: typeof error };
  const { name, message, stack = "" } = error;
  const frames = stack
    .slice(stack.indexOf(message) + message.length)
    .split("\n")
    .filter((line) => line.startsWith("    at "));
  const code = (error as NodeJS.ErrnoException).code;
  return { error: name, code, stack: error instanceof CustodyError ? undefined : frames.map((line) => line.trim()) };
}

/** One JSON object a line. The lines of one turn of the event loop share a write. */
export function jsonLog(stream: NodeJS.WritableStream): Log {
  let lines = "";
  let time = "";
  const flush = (): void => {
    stream.write(lines);
    lines = "";
  };
  return (level, event, fields) => {
    if (lines === "") {
      time = new Date().toISOString();
      setImmediate(flush);
    }
    lines += `${JSON.stringify({ time, level, event, ...fields })}\n`;
  };
}
