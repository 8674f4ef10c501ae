import type { FastifyInstance } from "fastify";
import { HTTP_LIMITS, type Me } from "../api/http.js";
import { ROLES } from "../api/tokens.js";
import type { Engine } from "../engine/engine.js";
import { inTraceOf } from "../platform/telemetry.js";
import { withTelemetry } from "../sdk/telemetry.js";
import { Authenticator } from "./authenticator.js";
import { addConsole } from "./console.js";
import { withEffects } from "./effects.js";
import { CALL_ENDPOINTS } from "./endpoints/calls.js";
import { draftEndpoints } from "./endpoints/drafts.js";
import { operationEndpoints } from "./endpoints/operations.js";
import { turnEndpoints } from "./endpoints/turns.js";
import { guard } from "./guard.js";
import { healthCheck } from "./health.js";
import { addMcp } from "./mcp-route.js";
import type { Metrics } from "./metrics.js";
import { openApiDocument } from "./openapi.js";
import type { ServerOptions } from "./options.js";
import { admits } from "./roles.js";
import { addRoutes } from "./routes.js";
import { Turns } from "./turns/turn.js";

/** Adds the guard and every route. */
export function setUpApp(app: FastifyInstance, engine: Engine, options: ServerOptions, metrics: Metrics): void {
  const turns = new Turns(options);
  const authenticator: Authenticator = new Authenticator(
    {
      ...engine,
      as: (caller) => withTelemetry(withEffects(engine.as(caller), authenticator, metrics, turns), "server"),
    },
    options.rate ?? HTTP_LIMITS.rate,
  );
  const endpoints = [
    ...CALL_ENDPOINTS,
    ...draftEndpoints(options.model),
    ...turnEndpoints(turns),
    ...(options.operations ? operationEndpoints(options) : []),
  ];
  let document: object | undefined;
  guard(app, authenticator, options.allowHosts ?? [], engine.damage);
  app.addHook("preHandler", ({ headers }, _reply, done) => inTraceOf(headers, done));

  // Each route from here on is behind the guard. It names its roles in `config.access`, and acts as `request.principal`.
  addRoutes(app, endpoints);
  addConsole(app);
  addMcp(app, options);
  app.get("/v1/me", { config: { access: ROLES } }, ({ principal: { token } }, reply): Me => {
    reply.header("cache-control", "no-store");
    const calls = endpoints.filter(({ roles }) => admits(roles, token.role)).map(({ name }) => name);
    return { ...token, calls, readOnly: engine.whyReadOnly() };
  });
  app.get("/metrics", { config: { access: ["auditor"] } }, async ({ principal }, reply) => {
    reply.type("text/plain; version=0.0.4; charset=utf-8");
    return metrics.render(await principal.call("store.status", {}).catch(() => undefined));
  });
  app.get("/openapi.json", { config: { access: "public" } }, () => (document ??= openApiDocument(endpoints)));
  app.get("/healthz", { config: { access: "public" } }, healthCheck(engine));
}
