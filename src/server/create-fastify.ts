import Fastify, { type FastifyInstance, type FastifyReply, type FastifyRequest } from "fastify";
import { HTTP_LIMITS } from "../api/http.js";
import { parseBody } from "./body.js";
import { failureFields, loggerOptions } from "./logger-options.js";
import type { Metrics } from "./metrics.js";
import type { ServerOptions } from "./options.js";
import { problemOf, refuseConnection, sendProblem } from "./problems.js";

const NO_ROUTE = "none";

/** Fastify, with our limits, errors, logs and metrics, and no route yet. */
export function createFastify(
  { requestTimeout = HTTP_LIMITS.requestTime, log }: ServerOptions,
  metrics: Metrics,
): FastifyInstance {
  const codes = new WeakMap<FastifyRequest, string>();

  function refuse(error: unknown, request: FastifyRequest, reply: FastifyReply): void {
    const problem = problemOf(error, request.routeOptions.bodyLimit);
    if (problem.code === "internal")
      request.log.error({ event: "failure", route: request.routeOptions.url, ...failureFields(error) });
    codes.set(request, problem.code);
    sendProblem(reply, problem);
  }

  const app: FastifyInstance = Fastify({
    ...loggerOptions(log),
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
      app.log.warn({ event: "request", route: NO_ROUTE, status });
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
    const level = status >= 500 ? "error" : status >= 400 ? "warn" : "info";
    request.log[level]({
      event: "request",
      route,
      status,
      code: codes.get(request),
      role: request.principal?.token.role,
      ms: Math.round(elapsedTime),
    });
    done();
  });
  return app;
}
