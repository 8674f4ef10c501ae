import type * as z from "zod";
import type { Fields } from "../../core/objects.js";
import type { Principal } from "../authenticator.js";
import type { Rule } from "../rules.js";

/** One `POST /v1/<group>/<name>`. Its route and its place in the OpenAPI document both come from this. */
export interface Endpoint extends Rule {
  name: string;
  /** What `run` decodes the body with. */
  schema: z.ZodObject;
  /** `key` is the request's idempotency key. */
  run(principal: Principal, body: Fields, key: string | undefined): Promise<unknown>;
}
