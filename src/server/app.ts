import type { FastifyInstance } from "fastify";
import { HTTP_LIMITS, type Me } from "../api/http.js";
import { ROLES } from "../api/tokens.js";
import type { Engine } from "../embedded/engine.js";
import { addMcp } from "../mcp/route.js";
import { addConsole } from "./console.js";
import { callEndpoints } from "./endpoints/calls.js";
import { draftEndpoints } from "./endpoints/drafts.js";
import { operationEndpoints } from "./endpoints/operations.js";
import { frame } from "./frame.js";
import { guard } from "./guard.js";
import { healthCheck } from "./health.js";
import { Holders } from "./holders.js";
import type { Log } from "./log.js";
import type { Metrics } from "./metrics.js";
import { openApiDocument } from "./openapi.js";
import type { ServerOptions } from "./options.js";
import { addRoutes } from "./routes.js";
import { admits } from "./rules.js";

export function buildApp(engine: Engine, options: ServerOptions, metrics: Metrics, log: Log): FastifyInstance {
  const app = frame(options, metrics, log);
  const holders = new Holders(engine, options.rate ?? HTTP_LIMITS.rate);
  const endpoints = [
    ...callEndpoints(holders, metrics),
    ...draftEndpoints(options.model),
    ...(options.operations ? operationEndpoints(options) : []),
  ];
  let document: object | undefined;
  guard(app, holders, options.allowHosts ?? []);

  // Each route from here on is behind the guard. It names its roles in `config.access`, and acts as `request.holder`.
  addRoutes(app, endpoints);
  addConsole(app);
  addMcp(app, options, metrics, log);
  app.get("/v1/me", { config: { access: ROLES } }, ({ holder: { token } }, reply): Me => {
    reply.header("cache-control", "no-store");
    return { ...token, calls: endpoints.filter(({ roles }) => admits(roles, token.role)).map(({ name }) => name) };
  });
  app.get("/metrics", { config: { access: ["auditor"] } }, async ({ holder }, reply) => {
    reply.type("text/plain; version=0.0.4; charset=utf-8");
    return metrics.render(await holder.call("store.status", {}).catch(() => undefined));
  });
  app.get("/openapi.json", { config: { access: "public" } }, () => (document ??= openApiDocument(endpoints)));
  app.get("/healthz", { config: { access: "public" } }, healthCheck(engine));
  return app;
}
