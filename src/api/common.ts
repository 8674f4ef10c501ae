import * as z from "zod";
import { name } from "../core/fields.js";
import { HOLDS, NODE_KINDS, ORIGINS, RULES, type SourceClass, STATUSES, VERDICTS } from "../core/vocabulary.js";
import { named, SCHEMA_NAMES } from "./define.js";

export const nothing = z.strictObject({});
export const byId = z.strictObject({ id: name });

/**
 * Names one state of a record, and means nothing else. A change that is given the version that was read fails with
 * `conflict` if the record has changed since.
 */
export const version = z.string().min(1).max(100);

export const status = named("Status", () => z.enum(STATUSES));
export const rule = named("Rule", () => z.enum(RULES));
export const origin = named("Origin", () => z.enum(ORIGINS));
export const verdict = named("Verdict", () => z.enum(VERDICTS));
export const hold = named("Hold", () => z.enum(HOLDS));
export const nodeKind = named("NodeKind", () => z.enum(NODE_KINDS));
export const sourceClass = z.string() as z.ZodType as z.ZodType<SourceClass>;

export interface Page<Item> {
  items: Item[];
  /** Pass it as `after` for the next page. `null` on the last. */
  next: string | null;
}

export const pageOf = <Item>(item: z.ZodType<Item>): z.ZodType<Page<Item>> =>
  named(`${SCHEMA_NAMES.get(item) ?? "Text"}Page`, () =>
    z.strictObject({ items: z.array(item), next: z.string().nullable() }),
  );
