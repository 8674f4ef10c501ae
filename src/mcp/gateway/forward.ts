import type { CallToolResult, ServerContext } from "@modelcontextprotocol/server";
import { CustodyError, messageOf } from "../../core/errors.js";
import { evidenceOf } from "../results.js";
import { answer, type Offered } from "../tools.js";
import { shortenedAnswer } from "./shortened.js";
import type { Fronted, Upstream } from "./upstream.js";

/** The client decides how long to wait, and cancels. */
const CALL_TIME = 86_400_000;

type Request = ServerContext["mcpReq"];

/** Only the numbers go on: a progress message would be text that nobody witnessed. */
function progressTo({ _meta, notify }: Request): ((report: { progress: number; total?: number }) => void) | undefined {
  const progressToken = _meta?.progressToken;
  if (progressToken === undefined) return undefined;
  return ({ progress, total }) =>
    void notify({ method: "notifications/progress", params: { progressToken, progress, total } }).catch(() => {});
}

/** An upstream tool, whose result is in the store before the model has it. */
export function forwarded(upstream: Upstream, { tool, definition: { execution: _, ...definition } }: Fronted): Offered {
  return {
    definition: { ...definition, name: tool },
    async run(chat, args, request) {
      const { client, tools } = await upstream.current();
      const called = tools.get(tool);
      if (!called) throw new CustodyError("not-found", `Not run: ${tool} is no longer offered. List the tools again.`);
      const options = { signal: request.signal, timeout: CALL_TIME, onprogress: progressTo(request) };
      const { content, structuredContent, isError }: CallToolResult = await client
        .callTool({ name: called.definition.name, arguments: args }, options)
        .catch((error: unknown) => {
          request.signal.throwIfAborted();
          upstream.failed(client, error);
          return answer(`${tool} failed, and may or may not have taken effect: ${messageOf(error)}`, true);
        });
      // A definition that changed during the call leaves it open which of the two answered.
      const now = (await upstream.settled())?.tools ?? (isError ? upstream.tools : undefined);
      const { revision } = called;
      try {
        const result = evidenceOf(content, structuredContent);
        const unverified = now?.get(tool)?.revision !== revision;
        const { events } = await chat.witness({
          kind: "tool",
          tool,
          args,
          result,
          revision,
          error: isError,
          unverified,
          shorten: true,
        });
        const shortened = events[0]?.shortened;
        if (shortened) return await shortenedAnswer(shortened, definition.outputSchema);
      } catch (error) {
        if (!(error instanceof CustodyError)) throw error;
        const withheld = `${tool} ran, but its result is withheld because it could not be recorded.`;
        throw new CustodyError(error.code, `${withheld} ${error.message}`, { cause: error });
      }
      return { content, ...(structuredContent !== undefined && { structuredContent }), ...(isError && { isError }) };
    },
  };
}
