import type { FastifyInstance } from "fastify";
import type { Call } from "../api/calls.js";
import type { Decision } from "../api/conversation.js";
import { custodyOver } from "../api/facade.js";
import type { ActionOptions } from "../api/operations/define.js";
import { failureFields, type Log } from "../server/log.js";
import type { Metrics } from "../server/metrics.js";
import { AGENT } from "../server/rules.js";
import { Runs } from "./runs.js";

const url = "/mcp";

/** MCP over HTTP, behind the server's guard. */
export function addMcp(app: FastifyInstance, acting: ActionOptions, metrics: Metrics, log: Log): void {
  const config = { access: AGENT };
  const runs = new Runs();
  const onError = (error: unknown): void => log("error", "failure", { route: url, ...failureFields(error) });

  app.post(url, { config }, async (request) => {
    // A server that no MCP client visits never loads the SDK.
    const { answerRequest } = await import("./http.js");
    const call: Call = async (name, input) => {
      const result = await request.holder.call(name, input);
      if (name === "conversation.remember") metrics.decided(result as Decision);
      return result;
    };
    const custody = custodyOver(call, async () => {}, acting);
    return answerRequest(request, custody, runs, onError);
  });

  // How a server says that it keeps no session and no stream.
  app.route({
    method: ["GET", "DELETE"],
    url,
    config,
    handler: (_request, reply) => reply.code(405).header("allow", "POST").send(),
  });
}
