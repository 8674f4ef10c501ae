import Fastify, { type FastifyInstance, type FastifyReply, type FastifyRequest } from "fastify";
import { HTTP_LIMITS, type Me } from "../api/http.js";
import { ROLES } from "../api/tokens.js";
import { CustodyError } from "../core/errors.js";
import type { Engine } from "../embedded/engine.js";
import { addMcp } from "../mcp/route.js";
import { parseBody } from "./body.js";
import { addConsole } from "./console.js";
import { callEndpoints } from "./endpoints/calls.js";
import { draftEndpoints } from "./endpoints/drafts.js";
import { operationEndpoints } from "./endpoints/operations.js";
import { guard } from "./guard.js";
import { Holders } from "./holders.js";
import { failureFields, type Log } from "./log.js";
import type { Metrics } from "./metrics.js";
import { openApiDocument } from "./openapi.js";
import type { ServerOptions } from "./options.js";
import { problemOf, refuseConnection, sendProblem } from "./problems.js";
import { addRoutes } from "./routes.js";
import { admits } from "./rules.js";

const NO_ROUTE = "none";

/** Fastify, with our limits, errors, logs and metrics, and no route yet. */
function frame(
  { requestTimeout = HTTP_LIMITS.requestTime }: ServerOptions,
  metrics: Metrics,
  log: Log,
): FastifyInstance {
  const codes = new WeakMap<FastifyRequest, string>();

  function refuse(error: unknown, request: FastifyRequest, reply: FastifyReply): void {
    const problem = problemOf(error, request.routeOptions.bodyLimit);
    if (problem.code === "internal")
      log("error", "failure", { route: request.routeOptions.url, ...failureFields(error) });
    codes.set(request, problem.code);
    sendProblem(reply, problem);
  }

  const app = Fastify({
    bodyLimit: HTTP_LIMITS.bodyBytes,
    requestTimeout,
    http: {
      headersTimeout: Math.min(HTTP_LIMITS.headersTime, requestTimeout),
      connectionsCheckingInterval: Math.min(1000, requestTimeout),
    },
    // A request that still arrives on an open connection is served, and the connection is then closed.
    return503OnClosing: false,
    frameworkErrors: refuse,
    clientErrorHandler(error, socket) {
      const status = refuseConnection(error, socket);
      if (!status) return;
      metrics.answered(NO_ROUTE, status, 0);
      log("warn", "request", { route: NO_ROUTE, status });
    },
  });
  app.server.maxConnections = HTTP_LIMITS.connections;
  app.setErrorHandler(refuse);

  // Whatever its Content-Type says: no cookie is honoured, so a form on another site gains nothing by that.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "buffer" }, async (_request: FastifyRequest, body: Buffer) =>
    parseBody(body),
  );

  app.addHook("onResponse", (request, { statusCode: status, elapsedTime }, done) => {
    // The route's pattern, since the path that was asked for is the sender's text.
    const route = request.routeOptions.url ?? NO_ROUTE;
    metrics.answered(route, status, elapsedTime / 1000);
    const fields = {
      route,
      status,
      code: codes.get(request),
      role: request.holder?.token.role,
      ms: Math.round(elapsedTime),
    };
    log(status >= 500 ? "error" : status >= 400 ? "warn" : "info", "request", fields);
    done();
  });
  return app;
}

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
  app.get("/healthz", { config: { access: "public" } }, async () => {
    // The cheapest read there is. The store's own message may name its host, which is not for strangers.
    await engine.authenticate("").catch(() => {
      throw new CustodyError("store-unavailable", "The store does not answer.");
    });
    return { status: "ok" };
  });
  return app;
}
