import type { FastifyInstance } from "fastify";
import type { Call } from "../api/calls.js";
import type { Decision } from "../api/conversation.js";
import type { ActionOptions } from "../api/operations.js";
import { Runs } from "../mcp/runs.js";
import { custodyOver } from "../sdk/handle.js";
import { failureFields, type Log } from "./log.js";
import type { Metrics } from "./metrics.js";

const url = "/mcp";

/** MCP over HTTP, behind the server's guard. */
export function addMcp(app: FastifyInstance, acting: ActionOptions, metrics: Metrics, log: Log): void {
  const config = { access: ["runtime", "agent"] as const };
  const runs = new Runs();
  const onError = (error: unknown): void => log("error", "failure", { route: url, ...failureFields(error) });

  app.post(url, { config }, async (request) => {
    // A server that no MCP client visits never loads the SDK.
    const { answerRequest } = await import("../mcp/http.js");
    const call: Call = async (name, input) => {
      const result = await request.principal.call(name, input);
      if (name === "conversation.remember") metrics.decided(result as Decision);
      return result;
    };
    const custody = custodyOver(call, async () => {}, acting);
    return answerRequest(request, request.principal.token, custody, runs, onError);
  });

  // How a server says that it keeps no session and no stream.
  app.route({
    method: ["GET", "DELETE"],
    url,
    config,
    handler: (_request, reply) => reply.code(405).header("allow", "POST").send(),
  });
}
