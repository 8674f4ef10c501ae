import type { Schema } from "../../api/operations.js";
import { formatPath } from "../../core/decode.js";
import { messageOf } from "../../core/errors.js";
import { isObject } from "../../core/objects.js";

interface Shape {
  $ref?: string;
  type?: string | string[];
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
const isClosed = ({ properties, additionalProperties: rest }: Shape): boolean =>
  rest === false || (properties !== undefined && !(isObject(rest) && Object.keys(rest).length > 0));

function fieldOf(shape: Shape, key: string): Shape | undefined {
  if (shape.properties && Object.hasOwn(shape.properties, key)) return shape.properties[key];
  const patterned = Object.entries(shape.patternProperties ?? {}).find(([pattern]) => new RegExp(pattern).test(key));
  if (patterned) return patterned[1];
  return isObject(shape.additionalProperties) && !isClosed(shape) ? shape.additionalProperties : undefined;
}

/** Whether a value could be meant for this branch of a union, going by its type, tags and required fields. */
function fits({ type, properties = {}, required = [] }: Shape, value: object): boolean {
  if (type !== undefined && ![type].flat().includes(Array.isArray(value) ? "array" : "object")) return false;
  if (!isObject(value)) return true;
  const tagsAgree = Object.entries(properties).every(([key, field]) => {
    const allowed = field.const === undefined ? field.enum : [field.const];
    return !allowed || value[key] === undefined || allowed.includes(value[key]);
  });
  return tagsAgree && required.every((key) => Object.hasOwn(value, key));
}

/** Tells the model what the decoder enforces. The parts of an `allOf` stay open, as each lacks the others' fields. */
function close(shape: Shape | undefined): void {
  if (!isObject(shape as unknown) || !shape) return;
  if (isClosed(shape) && !shape.allOf) shape.additionalProperties = false;
  const { properties = {}, $defs = {}, anyOf = [], oneOf = [], prefixItems = [], items, additionalProperties } = shape;
  const inner = [...Object.values(properties), ...Object.values($defs), ...anyOf, ...oneOf, ...prefixItems];
  for (const each of [...inner, items, additionalProperties as Shape]) close(each);
}

/** The JSON Schema of an operation's input. */
class InputShape {
  private readonly root: Shape = {};
  private readonly failure: string | undefined;

  constructor(schema: Schema) {
    try {
      this.root = schema["~standard"].jsonSchema.input({ target: "draft-2020-12" });
    } catch (error) {
      this.failure = messageOf(error);
    }
  }

  forModel(): Record<string, unknown> {
    const { $schema: _, ...shape } = JSON.parse(JSON.stringify(this.root)) as Record<string, unknown>;
    close(shape);
    return shape;
  }

  /** What is wrong with the schema, or with the paths of the arguments that must be witnessed. */
  faultIn(paths: readonly string[]): string | undefined {
    if (this.failure) return `has a schema that JSON cannot carry (${this.failure}). Use plain JSON types`;
    const lost = paths.find((path) => !this.holds(this.root, path.split(".")));
    return lost && `requires "${lost}" to be witnessed, but its schema has no such field. Fix the path`;
  }

  private holds(shape: Shape, [key, ...rest]: string[]): boolean {
    if (key === undefined) return true;
    return this.readings(shape).some((parts) => {
      if (parts.every((part) => !part.type && !part.properties)) return true;
      return parts.some((part) => {
        const inner = key === "*" ? (part.items ?? fieldOf(part, key)) : fieldOf(part, key);
        return inner !== undefined && this.holds(inner, rest);
      });
    });
  }

  /** Each way to read a shape, as the plain parts that must then all hold. */
  private readings(shape: Shape): Shape[][] {
    const target = shape.$ref
      ?.split("/")
      .slice(1)
      .reduce<unknown>(
        (place, step) => (place as Record<string, unknown> | undefined)?.[step.replaceAll("~1", "/")],
        this.root,
      ) as Shape | undefined;
    const choices = [...[target, ...(shape.allOf ?? [])].map((part) => part && [part]), shape.anyOf, shape.oneOf];
    let readings = [[shape]];
    for (const branches of choices) {
      const ways = branches?.flatMap((branch) => this.readings(branch));
      if (ways) readings = readings.flatMap((parts) => ways.map((way) => [...parts, ...way]));
    }
    return readings;
  }

  /** The paths of the fields that the schema does not name, at any depth. */
  unknownFields(value: unknown, shapes: Shape[] = [this.root], path: PropertyKey[] = []): string[] {
    if (typeof value !== "object" || value === null || shapes.length === 0) return [];
    const readings = this.readings({ allOf: shapes });
    const fitting = readings.filter((parts) => parts.every((part) => fits(part, value)));
    let fewest: string[] | undefined;
    for (const parts of fitting.length > 0 ? fitting : readings) {
      const found = Object.entries(value).flatMap(([key, member], i) => {
        const inArray = Array.isArray(value);
        const inner = parts.flatMap(
          (part) => (inArray ? (part.prefixItems?.[i] ?? part.items) : fieldOf(part, key)) ?? [],
        );
        const place = [...path, inArray ? i : key];
        const unknown = !inArray && inner.length === 0 && parts.some(isClosed);
        return unknown ? formatPath(place) : this.unknownFields(member, inner, place);
      });
      if (!fewest || found.length < fewest.length) fewest = found;
      if (fewest.length === 0) break;
    }
    return fewest ?? [];
  }
}

const shapes = new WeakMap<Schema, InputShape>();

export function jsonSchemaOf(schema: Schema): InputShape {
  if (!shapes.has(schema)) shapes.set(schema, new InputShape(schema));
  return shapes.get(schema) as InputShape;
}
