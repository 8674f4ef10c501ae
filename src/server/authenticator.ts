import type { Call } from "../api/calls.js";
import { HTTP_LIMITS } from "../api/http.js";
import type { TokenView } from "../api/tokens.js";
import { permit } from "../core/caller.js";
import { CustodyError } from "../core/errors.js";
import type { Engine } from "../engine/engine.js";
import { storeIsDown } from "./health.js";
import { HttpRefusal } from "./problems.js";

/** Whoever sent a request. */
export interface Principal {
  token: TokenView;
  /** Acts under the token's name and within its scopes. It does not check the role: a route's `access` does. */
  call: Call;
}

/** The store would refuse too, but only after the server or the host's checks had read the other scope's data. */
export function requireScope({ token }: Principal, scope: string): void {
  permit({ actor: token.name, scopes: token.scopes ?? undefined }, scope);
}

/** How many milliseconds a token may outlive its revocation through another process. */
const REVOCATION_DELAY = 1000;

const BEARER = /^bearer +(custody_[\w-]{43})$/i;

/** Authenticates and counts requests. What it knows lasts one second, so a busy token costs one read a second. */
export class Authenticator {
  private readonly engine: Engine;
  private readonly rate: number;
  private readonly known = new Map<string, Promise<Principal>>();
  private readonly requests = new Map<string, number>();
  private since = 0;

  constructor(engine: Engine, rate: number) {
    this.engine = engine;
    this.rate = rate;
  }

  identify(authorization = ""): Promise<Principal> {
    const now = performance.now();
    if (now - this.since >= REVOCATION_DELAY) {
      this.since = now;
      this.forget();
      this.requests.clear();
    }
    let principal = this.known.get(authorization);
    if (!principal) {
      principal = this.lookUp(authorization);
      this.known.set(authorization, principal);
      principal.catch(() => this.known.delete(authorization));
    }
    return principal;
  }

  count({ id, role }: TokenView): void {
    const limit = role === "agent" ? Math.min(this.rate, HTTP_LIMITS.agentRate) : this.rate;
    const made = (this.requests.get(id) ?? 0) + 1;
    this.requests.set(id, made);
    if (made > limit)
      throw new HttpRefusal(429, "busy", `This token may make ${limit} requests a second. Wait a second, and retry.`);
  }

  /** Makes a revocation through this server hold at once. */
  forget(): void {
    this.known.clear();
  }

  private async lookUp(authorization: string): Promise<Principal> {
    const secret = BEARER.exec(authorization)?.[1];
    if (!secret)
      throw new CustodyError(
        "unauthenticated",
        'Send a whole token in the header "Authorization: Bearer custody_...". "custody token create" makes one.',
      );
    const token = await this.engine.authenticate(secret).catch(storeIsDown);
    if (!token)
      throw new CustodyError("unauthenticated", "The token is revoked, expired or from another store. Get a new one.");
    return { token, call: this.engine.as({ actor: token.name, scopes: token.scopes ?? undefined, token: token.id }) };
  }
}
