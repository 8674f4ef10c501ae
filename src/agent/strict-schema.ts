import { isObject } from "../core/objects.js";
import { allowsType, choicesOf, readingsFor, readingsOf, type Shape } from "../sdk/operations/shape.js";

/** How a model that must fill every field leaves out one for which `null` means something, such as "clear it". */
const LEFT_OUT = "(leave out)";

/** OpenAI refuses a strict tool with any other constraint. The operation's own schema still enforces those. */
const KEYWORDS = new Set([
  ...["type", "title", "description", "enum", "const", "pattern", "format", "minLength", "maxLength"],
  ...["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minItems", "maxItems"],
]);
const FORMATS = new Set(["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"]);
const LOOKAROUND = /\(\?<?[=!]/;

function isKept([keyword, value]: [string, unknown]): boolean {
  if (keyword === "format") return FORMATS.has(String(value));
  return keyword === "pattern" ? !LOOKAROUND.test(String(value)) : KEYWORDS.has(keyword);
}

const takesNull = (root: Shape, shape: Shape): boolean =>
  readingsOf(root, shape).some((parts) =>
    parts.every((part) => allowsType(part, "null") && (choicesOf(part)?.includes(null) ?? true)),
  );

/** Strict mode has no records, tuples or intersections, and no value without a type. */
function canBeStrict(shape: Shape): boolean {
  const { type, properties = {}, items, anyOf = [], oneOf = [], $defs = {} } = shape;
  if (shape.$ref) return true;
  const branches = [...anyOf, ...oneOf];
  if (shape.allOf || shape.prefixItems || shape.patternProperties || isObject(shape.additionalProperties)) return false;
  if (type === undefined && branches.length === 0) return false;
  const types = [type].flat();
  if ((types.includes("object") && !shape.properties) || (types.includes("array") && !items)) return false;
  return [...Object.values(properties), ...Object.values($defs), ...branches, items ?? []].flat().every(canBeStrict);
}

function strictField(root: Shape, field: Shape, isRequired: boolean): Shape {
  if (isRequired) return strict(root, field);
  const { description, ...value } = strict(root, field);
  const absent = takesNull(root, field) ? { type: "string", enum: [LEFT_OUT] } : { type: "null" };
  return { description, anyOf: [value, absent] };
}

const mapShapes = (shapes: Record<string, Shape>, map: (shape: Shape, key: string) => Shape): Record<string, Shape> =>
  Object.fromEntries(Object.entries(shapes).map(([key, shape]) => [key, map(shape, key)]));

function strict(root: Shape, shape: Shape): Shape {
  const { $ref, properties, required = [], items, anyOf, oneOf, $defs } = shape;
  if ($ref) return { $ref };
  const result: Shape = Object.fromEntries(Object.entries(shape).filter(isKept));
  if (properties) {
    result.properties = mapShapes(properties, (field, key) => strictField(root, field, required.includes(key)));
    result.required = Object.keys(properties);
    result.additionalProperties = false;
  }
  if (items) result.items = strict(root, items);
  if (anyOf || oneOf) result.anyOf = (anyOf ?? oneOf)?.map((branch) => strict(root, branch));
  if ($defs) result.$defs = mapShapes($defs, (definition) => strict(root, definition));
  return result;
}

/**
 * A tool's schema for OpenAI's strict mode, where every field is required, and an optional one may be `null`.
 * One that has no such form is returned as it is, since the request may yet not be strict.
 */
export const strictSchema = (schema: Shape): Shape => (canBeStrict(schema) ? strict(schema, schema) : schema);

/** The arguments without what stands for an absent field in a strict call. */
export function withoutAbsent(root: Shape, value: unknown, shapes: Shape[] = [root]): unknown {
  if (typeof value !== "object" || value === null || shapes.length === 0) return value;
  if (Array.isArray(value)) {
    const items = readingsFor(root, { anyOf: shapes }, value).flatMap((parts) => parts.flatMap((p) => p.items ?? []));
    return value.map((item) => withoutAbsent(root, item, items));
  }
  const entries = Object.entries(value);
  // What may be absent must not rule a branch out as a wrong tag would.
  const tags = entries.map(([key, member]) => [key, member === null || member === LEFT_OUT ? undefined : member]);
  const parts = readingsFor(root, { anyOf: shapes }, Object.fromEntries(tags)).flat();
  const kept = entries.flatMap(([key, member]) => {
    const fields = parts.flatMap(({ properties = {} }) => (Object.hasOwn(properties, key) && properties[key]) || []);
    const isOptional = fields.length > 0 && !parts.some(({ required }) => required?.includes(key));
    const absent = fields.some((field) => takesNull(root, field)) ? LEFT_OUT : null;
    return isOptional && member === absent ? [] : [[key, withoutAbsent(root, member, fields)]];
  });
  return Object.fromEntries(kept);
}
