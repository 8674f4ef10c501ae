import type { FastifyInstance } from "fastify";
import type { ActionOptions } from "../api/operations.js";
import { Runs } from "../mcp/runs.js";
import { custodyOver } from "../sdk/handle.js";
import { failureFields } from "./logger-options.js";

const url = "/mcp";

/** MCP over HTTP, behind the server's guard. */
export function addMcp(app: FastifyInstance, acting: ActionOptions): void {
  const config = { access: ["runtime", "agent"] as const };
  const runs = new Runs();
  const onError = (error: unknown): void => app.log.error({ event: "failure", route: url, ...failureFields(error) });

  app.post(url, { config }, async (request) => {
    // A server that no MCP client visits never loads the SDK.
    const { answerRequest } = await import("../mcp/http.js");
    const custody = custodyOver(request.principal.call, async () => {}, acting);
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
