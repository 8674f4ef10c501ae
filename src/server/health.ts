import { HTTP_LIMITS } from "../api/http.js";
import { CustodyError } from "../core/errors.js";
import type { Engine } from "../engine/engine.js";
import { TIMED_OUT, withDeadline } from "../platform/deadline.js";

const DOWN = "The store does not answer. Try again, and see the server's log if this lasts.";

/** The store's own message may name its host and user, which are not for a caller whose token is unchecked. */
export function storeIsDown(cause: unknown): never {
  throw new CustodyError("store-unavailable", DOWN, { cause });
}

/** Asks the store for the cheapest read there is. It needs no token, so checks that overlap share one read. */
export function healthCheck(engine: Engine): () => Promise<{ status: "ok" }> {
  let probe: Promise<unknown> | undefined;
  return () => {
    if (engine.damage) return Promise.reject(engine.damage);
    // A database that has fallen silent would keep the read waiting for far longer than any load balancer does.
    probe ??= withDeadline(HTTP_LIMITS.healthTime, engine.authenticate("")).finally(() => (probe = undefined));
    return probe.then((answer) => (answer === TIMED_OUT ? storeIsDown(undefined) : { status: "ok" }), storeIsDown);
  };
}
