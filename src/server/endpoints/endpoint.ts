import type * as z from "zod";
import type { Holder } from "../holders.js";
import type { Rule } from "../rules.js";

export type Fields = Record<string, unknown>;

export const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** One `POST /v1/<group>/<name>`. Its route and its place in the OpenAPI document both come from this. */
export interface Endpoint extends Rule {
  name: string;
  /** What `run` decodes the body with. */
  schema: z.ZodObject;
  /** `key` is the request's idempotency key. */
  run(holder: Holder, body: Fields, key: string | undefined): Promise<unknown>;
}
