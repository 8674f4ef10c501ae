import * as z from "zod";
import { MIRROR_LIMITS, type Mirror, mirrorIdentity } from "../../api/mirrors.js";
import { decode } from "../../core/decode.js";

const method = z.custom(
  (value) => typeof value === "function",
  "must be a function; wrap a store, as in mem0Mirror(memory)",
);

const mirror = z.object({
  ...mirrorIdentity.shape,
  minScore: z.number().optional(),
  searchTimeout: z.int().min(1).max(600_000).optional(),
  put: method,
  delete: method.optional(),
  search: method.optional(),
});

const mirrorList = z.object({
  mirrors: z
    .array(mirror)
    .max(MIRROR_LIMITS.mirrors)
    .refine(
      (all) => new Set(all.map(({ name }) => name)).size === all.length,
      "two have the same name; give each its own, as in mem0Mirror(memory, { name })",
    ),
});

/** The mirrors themselves are returned, since a decoded copy would lose their `this`. */
export function checkMirrors(mirrors: unknown, where: string): readonly Mirror[] {
  if (mirrors === undefined) return [];
  decode(mirrorList, { mirrors }, where);
  return mirrors as Mirror[];
}
