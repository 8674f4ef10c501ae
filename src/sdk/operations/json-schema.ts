import type { Schema } from "../../api/operations.js";
import { formatPath } from "../../core/decode.js";
import { messageOf } from "../../core/errors.js";
import { isObject } from "../../core/objects.js";
import { asObjectSchema } from "./object-schema.js";
import { fieldOf, isClosed, readingsFor, readingsOf, type Shape } from "./shape.js";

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
    return { ...asObjectSchema(shape) };
  }

  /** What is wrong with the schema, or with the paths of the arguments that must be witnessed. */
  faultIn(paths: readonly string[]): string | undefined {
    if (this.failure) return `has a schema that JSON cannot carry (${this.failure}). Use plain JSON types`;
    const lost = paths.find((path) => !this.holds(this.root, path.split(".")));
    return lost && `requires "${lost}" to be witnessed, but its schema has no such field. Fix the path`;
  }

  private holds(shape: Shape, [key, ...rest]: string[]): boolean {
    if (key === undefined) return true;
    return readingsOf(this.root, shape).some((parts) => {
      if (parts.every((part) => !part.type && !part.properties)) return true;
      return parts.some((part) => {
        const inner = key === "*" ? (part.items ?? fieldOf(part, key)) : fieldOf(part, key);
        return inner !== undefined && this.holds(inner, rest);
      });
    });
  }

  /** The paths of the fields that the schema does not name, at any depth. */
  unknownFields(value: unknown, shapes: Shape[] = [this.root], path: PropertyKey[] = []): string[] {
    if (typeof value !== "object" || value === null || shapes.length === 0) return [];
    let fewest: string[] | undefined;
    for (const parts of readingsFor(this.root, { allOf: shapes }, value)) {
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
