// Turns JSON Schemas into Python's types. Results become classes, and inputs become typed dictionaries.
import { docstring, identifier, indented, isKeyword, literal, pascal, snake } from "./names.mjs";

const SCALARS = { string: "str", integer: "int", number: "float", boolean: "bool", null: "None" };

export const nameIn = (reference) => reference.split("/").at(-1);

/** The alternatives of a schema, with nested unions flattened. */
function variantsOf(schema) {
  if (schema.allOf || schema.prefixItems) throw new Error(`No Python type is known for ${JSON.stringify(schema)}`);
  const union = schema.anyOf ?? schema.oneOf;
  if (union) return union.flatMap(variantsOf);
  return Array.isArray(schema.type) ? schema.type.map((type) => ({ ...schema, type })) : [schema];
}

export const admitsNull = (schema) =>
  variantsOf(schema).some((each) => each.type === "null" || !(each.type || each.$ref || each.enum));

export const fieldsOf = ({ properties = {}, required = [] }) =>
  Object.entries(properties).map(([key, schema]) => ({ key, schema, required: required.includes(key) }));

const constantsOf = (object) => fieldsOf(object).filter(({ schema, required }) => required && "const" in schema);
const isRecord = (schema) => Object.keys(schema.properties ?? {}).length > 0;
const valuesOf = (schema) => (typeof schema.additionalProperties === "object" ? schema.additionalProperties : {});

/** One Python module of types. Asking for a schema's type defines whatever that needs, dependencies first. */
class TypeModule {
  definitions = [];
  /** By name, the schema of each type, from the moment that its definition is begun. */
  schemas = new Map();
  unfinished = new Set();

  constructor(components) {
    this.components = components;
  }

  /** One of several objects in a union is named for its tag, as `UserEventInput` is. */
  variantName(variant, variants, name) {
    if (!isRecord(variant)) return name;
    const records = variants.filter(isRecord);
    if (records.length === 1) return name in this.components ? `${name}Fields` : name;
    const tag = constantsOf(variant).find(({ schema }) => typeof schema.const === "string");
    return tag ? pascal(tag.schema.const.toLowerCase()) + name : `${name}${records.indexOf(variant) + 1}`;
  }

  /** `name` is for an object that has none of its own. `prefix` is how the asking module reaches this one. */
  typeOf(schema, name, prefix = "") {
    const variants = variantsOf(schema);
    const types = variants.map((each) => this.variantType(each, this.variantName(each, variants, name), prefix));
    return types.includes("Any") ? "Any" : [...new Set(types)].join(" | ");
  }

  variantType(schema, name, prefix) {
    if (schema.$ref) return this.named(nameIn(schema.$ref), this.components[nameIn(schema.$ref)], prefix);
    if ("const" in schema || schema.enum) return `Literal[${(schema.enum ?? [schema.const]).map(literal).join(", ")}]`;
    if (isRecord(schema)) return this.named(name, schema, prefix);
    if (schema.type === "array") return this.listType(this.typeOf(schema.items ?? {}, `${name}Item`, prefix));
    if (schema.type === "object") return this.dictType(this.typeOf(valuesOf(schema), `${name}Value`, prefix));
    return this.scalarType(schema);
  }

  scalarType(schema) {
    return SCALARS[schema.type] ?? "Any";
  }

  named(name, schema, prefix) {
    if (!this.schemas.has(name)) {
      this.schemas.set(name, schema);
      this.unfinished.add(name);
      this.definitions.push(isRecord(schema) ? this.record(name, schema) : this.alias(name, schema));
      this.unfinished.delete(name);
    }
    if (JSON.stringify(this.schemas.get(name)) !== JSON.stringify(schema))
      throw new Error(`Two schemas would be named ${name} in Python. Give one a name, with named().`);
    return prefix + name;
  }

  alias(name, schema) {
    return [`${name}: TypeAlias = ${this.typeOf(schema, name)}`];
  }

  source(imports) {
    const exported = `__all__ = [${[...this.schemas.keys()].sort().map(literal).join(", ")}]`;
    return [...imports, exported, ...this.definitions.flat()];
  }
}

export class Models extends TypeModule {
  // A method named "list" hides the builtin from the annotations of its class.
  listType = (item) => `builtins.list[${item}]`;
  dictType = (value) => `dict[str, ${value}]`;

  /** The alternatives of a schema, through named unions too, each with the name that `typeOf` gives it. */
  alternatives(schema, name) {
    return variantsOf(schema).flatMap((each, _, all) => {
      if (!each.$ref) return [{ schema: each, name: this.variantName(each, all, name) }];
      const target = { schema: this.components[nameIn(each.$ref)], name: nameIn(each.$ref) };
      return isRecord(target.schema) ? [target] : this.alternatives(target.schema, target.name);
    });
  }

  /** Python that converts a value of this schema, or nothing if JSON's own types will do. */
  decoderOf(schema, name, prefix = "") {
    const all = this.alternatives(schema, name).filter((each) => each.schema.type !== "null");
    const classes = all.filter((each) => isRecord(each.schema)).map((each) => prefix + each.name);
    if (classes.length > 0) return all.length === 1 ? classes[0] : `one_of(${classes.join(", ")})`;
    const list = all.find((each) => each.schema.type === "array");
    const item = list && this.decoderOf(list.schema.items ?? {}, `${list.name}Item`, prefix);
    if (item) return `list_of(${item})`;
    const map = all.find((each) => each.schema.type === "object");
    const value = map && this.decoderOf(valuesOf(map.schema), `${map.name}Value`, prefix);
    return value && `dict_of(${value})`;
  }

  record(name, object) {
    const attributes = fieldsOf(object).flatMap(({ key, schema, required }) => {
      const type = this.typeOf(schema, name + pascal(key)).replaceAll("builtins.", "");
      const decoder = this.decoderOf(schema, name + pascal(key));
      const annotation = required || admitsNull(schema) ? type : `${type} | None`;
      const args = [literal(key), ...(decoder ? [`lambda: ${decoder}`] : [])];
      return [`${identifier(key)}: ${annotation} = _field(${args.join(", ")})`, ...docstring(schema.description)];
    });
    const constants = constantsOf(object).map(({ key, schema }) => `${literal(key)}: ${literal(schema.const)}`);
    const marks = constants.length > 0 ? [`_constants = {${constants.join(", ")}}`] : [];
    return [`class ${name}(Model):`, ...indented([...docstring(object.description), ...marks, ...attributes])];
  }
}

export class Inputs extends TypeModule {
  /** The spellings of each named schema that has any, as Python. */
  spellings = new Map();

  listType = (item) => `Sequence[${item}]`;
  dictType = (value) => `Mapping[str, ${value}]`;

  scalarType(schema) {
    return schema.format === "date-time" ? "date | timedelta" : super.scalarType(schema);
  }

  /** A key such as "class" stays as it is, and only the functional form can declare it. */
  record(name, object) {
    const fields = fieldsOf(object)
      .filter(({ key }) => /^\w+$/.test(key))
      .map(({ key, schema, required }) => {
        const type = this.typeOf(schema, name + pascal(key));
        const isRecursive = type.split(/\W+/).some((word) => this.unfinished.has(word));
        const written = isRecursive ? literal(type) : type;
        return { key: snake(key), type: required ? written : `NotRequired[${written}]`, doc: schema.description };
      });
    if (fields.some(({ key }) => isKeyword(key)))
      return [`${name} = TypedDict("${name}", {${fields.map(({ key, type }) => `"${key}": ${type}`).join(", ")}})`];
    const lines = fields.flatMap(({ key, type, doc }) => [`${key}: ${type}`, ...docstring(doc)]);
    return [`class ${name}(TypedDict):`, ...indented(lines)];
  }

  /** The entries of `Spellings` in _request.py. `path` holds the references followed so far. */
  spellingEntries(schema, path = []) {
    const entry = (name, key, value) => {
      const inside = this.spellingEntries(value, path);
      return inside.length > 0 || name !== key ? [`"${name}": ("${key}", {${inside.join(", ")}})`] : [];
    };
    const entries = variantsOf(schema).flatMap((each) => {
      if (path.includes(each.$ref)) return [];
      if (each.$ref) return this.spellingEntries(this.components[nameIn(each.$ref)], [...path, each.$ref]);
      if (each.type === "array") return this.spellingEntries(each.items ?? {}, path);
      if (isRecord(each)) return fieldsOf(each).flatMap(({ key, schema }) => entry(snake(key), key, schema));
      return each.type === "object" ? entry("*", "*", valuesOf(each)) : [];
    });
    return [...new Set(entries)];
  }

  /** The name of the constant that respells a value of this schema, or nothing if no key differs. */
  spellingsOf(schema, hint) {
    const entries = this.spellingEntries(schema);
    if (entries.length === 0) return undefined;
    const reference = schema.$ref ?? schema.items?.$ref;
    const name = reference ? nameIn(reference) : hint;
    this.spellings.set(name, `${name}: Spellings = {${entries.join(", ")}}`);
    return name;
  }
}
