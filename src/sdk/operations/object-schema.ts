import { allowsType, choicesOf, isClosed, readingsOf, type Shape } from "./shape.js";

/** One of the objects that a schema takes. */
interface Form {
  fields: Map<string, Shape>;
  required: string[];
  closed: boolean;
  description: string | undefined;
}

function formOf(parts: readonly Shape[]): Form {
  const fields = new Map<string, Shape>();
  for (const [key, field] of parts.flatMap(({ properties = {} }) => Object.entries(properties)))
    fields.set(key, { ...fields.get(key), ...field });
  const objects = parts.filter(({ properties, additionalProperties }) => properties || additionalProperties);
  return {
    fields,
    required: [...new Set(parts.flatMap(({ required = [] }) => required))],
    closed: objects.length > 0 && objects.every(isClosed),
    description: parts.slice(1).findLast(({ description }) => description)?.description,
  };
}

function anyOf(shapes: readonly Shape[]): Shape {
  const distinct = [...new Map(shapes.map((shape) => [JSON.stringify(shape), shape])).values()];
  if (distinct.length === 1) return distinct[0] as Shape;
  const areTags = distinct.every((shape) => shape.type === "string" && choicesOf(shape) && !shape.description);
  if (!areTags) return { anyOf: distinct };
  return { type: "string", enum: [...new Set(distinct.flatMap((shape) => choicesOf(shape)))] };
}

function describe({ fields, required, description }: Form): string {
  const named = [...fields].map(([key, field]) => {
    const tag = field.const === undefined ? "" : `: ${JSON.stringify(field.const)}`;
    return `${key}${required.includes(key) ? "" : "?"}${tag}`;
  });
  return `{${named.join(", ")}}${description ? ` (${description})` : ""}`;
}

/**
 * Providers and MCP take only a plain object as a tool's input, so a union or an intersection at the root becomes one
 * object with the fields of all its parts. That is looser, and the operation's own schema still decides.
 * A schema that takes no object is returned as it is.
 */
export function asObjectSchema(root: Shape): Shape {
  const readings = readingsOf(root, root).filter((parts) => parts.every((part) => allowsType(part, "object")));
  if (readings.length === 0) return root;
  if (!(root.anyOf || root.oneOf || root.allOf || root.$ref)) return { properties: {}, ...root, type: "object" };
  const forms = readings.map(formOf);
  const keys = [...new Set(forms.flatMap(({ fields }) => [...fields.keys()]))];
  const fieldFor = (key: string): Shape => anyOf(forms.flatMap(({ fields }) => fields.get(key) ?? []));
  const hint = forms.length > 1 ? `Give one of: ${forms.map(describe).join("; ")}.` : forms[0]?.description;
  const description = [root.description, hint].filter(Boolean).join(" ");
  const merged: Shape = {
    type: "object",
    properties: Object.fromEntries(keys.map((key) => [key, fieldFor(key)])),
    required: keys.filter((key) => forms.every(({ required }) => required.includes(key))),
  };
  if (description) merged.description = description;
  if (forms.every(({ closed }) => closed)) merged.additionalProperties = false;
  if (root.$defs) merged.$defs = root.$defs;
  return merged;
}
