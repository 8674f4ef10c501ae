import type { FastifyInstance, FastifyRequest } from "fastify";
import { ROLES, type Role } from "../api/tokens.js";
import { CustodyError } from "../core/errors.js";
import type { Authenticator, Principal } from "./authenticator.js";
import { hostCheck } from "./hosts.js";
import { admits } from "./roles.js";

declare module "fastify" {
  interface FastifyContextConfig {
    /** The roles that may use the route besides an admin, or `public` if it needs no token. Every route must say. */
    access?: readonly Role[] | "public";
  }
  interface FastifyRequest {
    /** Set on every route that is not public. */
    principal: Principal;
  }
}

function noSuchRoute(url: string): CustodyError {
  const hint = url.startsWith("/v1/operations/") ? " Those of operations need a server started with --operations." : "";
  return new CustodyError("not-found", `There is no such route. Calls are POSTs, and /openapi.json lists them.${hint}`);
}

/** Puts the Host, Origin, token, role and rate checks before every route that is added after it. */
export function guard(
  app: FastifyInstance,
  authenticator: Authenticator,
  allowHosts: readonly string[],
  damage: CustodyError | undefined,
): void {
  const checkHost = hostCheck(allowHosts);
  app.decorateRequest("principal");
  app.addHook("onRoute", ({ config, url }) => {
    if (!config?.access) throw new Error(`The route ${url} has no rule. Give it config.access.`);
  });

  // Before the body is read, so that a stranger cannot make the server hold one.
  app.addHook("onRequest", async (request: FastifyRequest) => {
    checkHost(request.headers);
    const { access } = request.routeOptions.config;
    if (!access) throw noSuchRoute(request.url);
    if (access === "public") return;
    request.principal = await authenticator.identify(request.headers.authorization);
    const { token } = request.principal;
    authenticator.count(token);
    // A store that was rolled back may hold what was since erased or revoked, so it is only for those who investigate.
    if (damage && !admits(["auditor"], token.role)) throw damage;
    if (admits(access, token.role)) return;
    const fitting = ROLES.filter((role) => admits(access, role)).join(" or ");
    throw new CustodyError(
      "forbidden",
      `A token of the role ${token.role} may not use ${request.routeOptions.url}. Use one of the role ${fitting}.`,
    );
  });

  // Again, since a token may be revoked while its request's body arrives.
  app.addHook("preHandler", async (request: FastifyRequest) => {
    if (request.principal) await authenticator.identify(request.headers.authorization);
  });
}
