import { HTTP_LIMITS } from "../api/http.js";
import { CustodyError } from "../core/errors.js";
import type { Engine } from "../embedded/engine.js";

const DOWN = "The store does not answer. Try again, and see the server's log if this lasts.";

/** The store's own message may name its host and user, which are not for a caller whose token is unchecked. */
export function storeIsDown(cause: unknown): never {
  throw new CustodyError("store-unavailable", DOWN, { cause });
}

/** Asks the store for the cheapest read there is. It needs no token, so checks that overlap share one read. */
export function healthCheck(engine: Engine): () => Promise<{ status: "ok" }> {
  let probe: Promise<unknown> | undefined;
  return () => {
    probe ??= new Promise((resolve, reject) => {
      // A database that has fallen silent would keep the read waiting for far longer than any load balancer does.
      const timer = setTimeout(reject, HTTP_LIMITS.healthTime);
      void engine
        .authenticate("")
        .then(resolve, reject)
        .finally(() => clearTimeout(timer));
    }).finally(() => (probe = undefined));
    return probe.then(() => ({ status: "ok" }), storeIsDown);
  };
}
