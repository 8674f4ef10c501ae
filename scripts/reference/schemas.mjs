import { fieldsOf, nameIn } from "../python/types.mjs";
import { code, linkTo } from "./markdown.mjs";

/** Named inputs have sections of their own. */
const INPUT_LINKS = {
  ConversationOptions: "[conversation](#conversations)",
  EventInput: "[event](#events)",
  Proposal: "[proposal](#proposals)",
  Policy: "[policy](policy.md)",
};

const membersOf = (schema) => (schema.anyOf ?? schema.oneOf)?.flatMap(membersOf) ?? [schema];

export const fieldName = ({ key, required }) => (required ? key : `${key}?`);

/** Writes JSON Schemas as short types, and gathers the named results that it has linked to. */
export class TypeWriter {
  linked = new Set();
  isGathering = true;

  constructor(components) {
    this.components = components;
  }

  typeOf(schema) {
    const members = membersOf(schema);
    const isTime = members.some(({ format }) => format === "date-time");
    const types = members
      .map((each) => (isTime && each.type !== "null" ? "time" : this.memberType(each)))
      .map((type, _, all) => (all.some((other) => type === `list of ${other}`) ? "a list of those" : type));
    return [...new Set(types)].join(" or ");
  }

  /** For a result's field: its type, if that has a name or a few fixed values. */
  nameOf(schema) {
    const tells = (each) =>
      (each.$ref && !this.components[nameIn(each.$ref)].enum) || each.enum?.length <= 4 || each.const;
    return membersOf(schema).some((each) => tells(each.items ?? each)) ? this.typeOf(schema) : "";
  }

  stopGathering() {
    this.isGathering = false;
  }

  memberType(schema) {
    if (schema.$ref) return this.namedType(nameIn(schema.$ref));
    if (schema.const !== undefined) return code(schema.const);
    if (schema.enum) return schema.enum.map(code).join(", ");
    if (schema.type === "array") return `list of ${this.typeOf(schema.items ?? {})}`;
    if (schema.properties) return this.objectType(schema);
    return [schema.type ?? "any JSON"].flat().join(", ");
  }

  objectType(schema) {
    const kind = schema.properties.kind?.const;
    if (kind && "at" in schema.properties) return INPUT_LINKS.EventInput;
    const fields = fieldsOf(schema).map(fieldName);
    if (fields.includes("userTags?")) return INPUT_LINKS.ConversationOptions;
    return code(`{ ${fields.join(", ")} }`);
  }

  namedType(name) {
    if (INPUT_LINKS[name]) return INPUT_LINKS[name];
    const schema = this.components[name];
    if (schema.anyOf) return this.typeOf(schema);
    if (name.endsWith("Page") && schema.properties.items)
      return `page of ${this.typeOf(schema.properties.items.items)}`;
    if (this.isGathering) this.linked.add(name);
    return this.linked.has(name) ? linkTo(name) : name;
  }
}
