import { type FastifyServerOptions, LogController } from "fastify";
import { CustodyError } from "../core/errors.js";
import { isObject } from "../core/objects.js";

export interface LogOptions {
  /** Gets one JSON object a line. */
  stream: { write(line: string): void };
  /** `warn` leaves only refusals and failures. Default: `info`. */
  level?: "info" | "warn";
}

/** Sets up Fastify's logger. A line is written only if it names an `event`: `log.info({ event: "sweep" })`. */
export function loggerOptions(log: LogOptions | undefined): FastifyServerOptions {
  if (!log) return {};
  return {
    logger: {
      ...log,
      base: null,
      timestamp: () => `,"time":"${new Date().toISOString()}"`,
      formatters: { level: (level) => ({ level }) },
      hooks: {
        logMethod(args, write) {
          // Fastify's own lines name no event. They may quote a URL or an error's message, which are the sender's text.
          if (isObject(args[0]) && "event" in args[0]) write.apply(this, args);
        },
      },
    },
    logController: new LogController({ disableRequestLogging: true }),
    // No line carries a request id, so no request needs a logger of its own.
    childLoggerFactory: (logger) => logger,
  };
}

/** An error's message may quote a request, so only its kind and its place in the code are logged. */
export function failureFields(error: unknown): object {
  if (!(error instanceof Error)) return { error: typeof error };
  const { name, message, stack = "" } = error;
  const frames = stack
    .slice(stack.indexOf(message) + message.length)
    .split("\n")
    .filter((line) => line.startsWith("    at "));
  const code = (error as NodeJS.ErrnoException).code;
  return { error: name, code, stack: error instanceof CustodyError ? undefined : frames.map((line) => line.trim()) };
}
