import { isObject } from "../../core/objects.js";

/** The keywords of JSON Schema that say what a value is made of. */
export interface Shape {
  $ref?: string;
  type?: string | string[];
  description?: string;
  const?: unknown;
  enum?: unknown[];
  properties?: Record<string, Shape>;
  patternProperties?: Record<string, Shape>;
  additionalProperties?: Shape | boolean;
  required?: string[];
  items?: Shape;
  prefixItems?: Shape[];
  allOf?: Shape[];
  anyOf?: Shape[];
  oneOf?: Shape[];
  $defs?: Record<string, Shape>;
}

/** Whether it names its fields and gives no type for others. A record, or a catch-all with a type, is open. */
export const isClosed = ({ properties, additionalProperties: rest }: Shape): boolean =>
  rest === false || (properties !== undefined && !(isObject(rest) && Object.keys(rest).length > 0));

export function fieldOf(shape: Shape, key: string): Shape | undefined {
  if (shape.properties && Object.hasOwn(shape.properties, key)) return shape.properties[key];
  const patterned = Object.entries(shape.patternProperties ?? {}).find(([pattern]) => new RegExp(pattern).test(key));
  if (patterned) return patterned[1];
  return isObject(shape.additionalProperties) && !isClosed(shape) ? shape.additionalProperties : undefined;
}

export const allowsType = ({ type }: Shape, name: string): boolean =>
  type === undefined || [type].flat().includes(name);

/** The only values that it takes, if it lists them. */
export const choicesOf = (shape: Shape): unknown[] | undefined =>
  shape.const === undefined ? shape.enum : [shape.const];

/** Whether a value could be meant for this branch of a union, going by its type, tags and required fields. */
function fits(shape: Shape, value: object): boolean {
  if (!allowsType(shape, Array.isArray(value) ? "array" : "object")) return false;
  if (!isObject(value)) return true;
  const { properties = {}, required = [] } = shape;
  const tagsAgree = Object.entries(properties).every(([key, field]) => {
    const allowed = choicesOf(field);
    return !allowed || value[key] === undefined || allowed.includes(value[key]);
  });
  return tagsAgree && required.every((key) => Object.hasOwn(value, key));
}

/** Each way to read a shape, as the plain parts that must then all hold. References start from `root`. */
export function readingsOf(root: Shape, shape: Shape): Shape[][] {
  const target = shape.$ref
    ?.split("/")
    .slice(1)
    .reduce<unknown>(
      (place, step) => (place as Record<string, unknown> | undefined)?.[step.replaceAll("~1", "/")],
      root,
    ) as Shape | undefined;
  const choices = [...[target, ...(shape.allOf ?? [])].map((part) => part && [part]), shape.anyOf, shape.oneOf];
  let readings = [[shape]];
  for (const branches of choices) {
    const ways = branches?.flatMap((branch) => readingsOf(root, branch));
    if (ways) readings = readings.flatMap((parts) => ways.map((way) => [...parts, ...way]));
  }
  return readings;
}

/** The readings that a value could be meant for, or all of them if it fits none. */
export function readingsFor(root: Shape, shape: Shape, value: object): Shape[][] {
  const readings = readingsOf(root, shape);
  const fitting = readings.filter((parts) => parts.every((part) => fits(part, value)));
  return fitting.length > 0 ? fitting : readings;
}
