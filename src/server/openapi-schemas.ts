import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { $ZodRegistry } from "zod/v4/core";
import { conversationOptions, eventInput, proposal } from "../api/conversation.js";
import { SCHEMA_NAMES } from "../api/define.js";
import { policyDocument } from "../core/policy-schema.js";
import { packageFolder } from "../platform/manifest.js";

type JsonSchema = z.core.JSONSchema.BaseSchema;
type Names = Pick<Map<z.core.$ZodType, string>, "get">;

const REQUEST_NAMES: Names = new Map<z.core.$ZodType, string>([
  [conversationOptions, "ConversationOptions"],
  [eventInput, "EventInput"],
  [proposal, "Proposal"],
  [policyDocument, "Policy"],
]);

/** Zod sets apart each schema that has an `id`. Our ids stay out of its global registry, which the host shares. */
class NamedMetadata extends $ZodRegistry<z.core.GlobalMeta> {
  private readonly names: Names;

  constructor(names: Names) {
    super();
    this.names = names;
  }

  override get(schema: z.core.$ZodType): z.core.GlobalMeta | undefined {
    const id = this.names.get(schema);
    const metadata = z.globalRegistry.get(schema);
    return id === undefined ? metadata : { ...metadata, id };
  }
}

/** The doc comments of fields, which the build lists by the name of their schema or call. */
const readFieldDocs = (): Record<string, Record<string, string>> =>
  JSON.parse(readFileSync(join(packageFolder(), "dist", "field-docs.json"), "utf8"));

/** Turns schemas into JSON Schema, and gathers the named ones as the document's shared components. */
export class OpenApiSchemas {
  readonly components: Record<string, unknown> = {};
  private readonly fieldDocs = readFieldDocs();

  request(call: string, schema: z.ZodType): JsonSchema {
    const body = this.convert(schema, "input", REQUEST_NAMES);
    this.describeFields(call, body);
    return body;
  }

  result(schema: z.ZodType): JsonSchema {
    return this.convert(schema, "output", SCHEMA_NAMES);
  }

  private describeFields(name: string, { properties = {}, oneOf = [] }: JsonSchema): void {
    for (const [field, schema] of Object.entries(properties)) {
      const description = this.fieldDocs[name]?.[field];
      if (description) Object.assign(schema, { description });
    }
    for (const member of oneOf)
      this.describeFields(`${name}.${(member.properties?.kind as JsonSchema | undefined)?.const}`, member);
  }

  private convert(schema: z.ZodType, io: "input" | "output", names: Names): JsonSchema {
    // Wrapped, since Zod leaves the outermost schema in place even if it has a name.
    const converted = z.toJSONSchema(z.array(schema), {
      io,
      metadata: new NamedMetadata(names),
      unrepresentable: "any",
      override({ zodSchema, jsonSchema }) {
        if (zodSchema._zod.def.type === "date") Object.assign(jsonSchema, { type: "string", format: "date-time" });
        // Unicode property escapes break the code that generators write for most other languages.
        if (jsonSchema.pattern?.includes("\\p{")) delete jsonSchema.pattern;
        if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
        if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
        // A generated client must go on working when a later server adds a field.
        if (io === "output" && jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
      },
    });
    const text = JSON.stringify(converted).replaceAll('"$ref":"#/$defs/', '"$ref":"#/components/schemas/');
    const { items, $defs = {} } = JSON.parse(text) as JsonSchema;
    for (const [name, definition] of Object.entries($defs)) {
      this.describeFields(name, definition);
      this.components[name] ??= definition;
      if (!isDeepStrictEqual(this.components[name], definition)) throw new Error(`Two schemas are named ${name}.`);
    }
    return items as JsonSchema;
  }
}
