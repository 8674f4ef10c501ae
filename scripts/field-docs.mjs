// The compiler leaves a field's doc comment out of a declaration file when it inferred the type, as it does for every
// schema in src/api. This puts the comments back, so that a user's editor shows them, and lists them for OpenAPI.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { SyntaxKind } from "typescript/ast";
import { API, ModuleKind, ScriptTarget } from "typescript/sync";

export const OPTIONS = {
  module: ModuleKind.NodeNext,
  target: ScriptTarget.ES2023,
  strict: true,
  skipLibCheck: true,
  types: [],
};

/** Walks a written type beside the source's type that it was written from, and yields each field that has a doc. */
function* documentedFields(checker, node, type) {
  if (!type || !node.getText().includes("{")) return;
  if (node.kind === SyntaxKind.TypeLiteral) {
    const fields = new Map(checker.getPropertiesOfType(type).map((field) => [field.name, field]));
    for (const member of node.members) {
      const field = fields.get(member.name?.text);
      if (!field || !member.type) continue;
      const doc = field.getDocumentationComment(checker);
      if (doc && !member.jsDoc) yield { at: member.getStart(), doc };
      if (member.type.getText().includes("{"))
        yield* documentedFields(checker, member.type, checker.getTypeOfSymbol(field));
    }
  } else if (node.kind === SyntaxKind.UnionType) {
    for (const member of node.types) yield* documentedFields(checker, member, checker.getNonNullableType(type));
  } else if (node.kind === SyntaxKind.TypeOperator) {
    yield* documentedFields(checker, node.type, type);
  } else if (type.isTypeReference()) {
    const types = checker.getTypeArguments(type);
    const written = node.typeArguments ?? node.elements ?? (node.elementType ? [node.elementType] : []);
    for (const [i, argument] of [...written].entries()) yield* documentedFields(checker, argument, types[i]);
  }
}

export const constantsOf = (file) =>
  [...file.statements].flatMap((statement) => [...(statement.declarationList?.declarations ?? [])]);

function restoreDocs(checker, source, declarations) {
  const names = new Map(constantsOf(source).map(({ name }) => [name.text, name]));
  const fields = constantsOf(declarations).flatMap(({ name, type }) =>
    type ? [...documentedFields(checker, type, checker.getTypeAtLocation(names.get(name.text)))] : [],
  );
  let text = readFileSync(declarations.fileName, "utf8");
  for (const { at, doc } of fields.reverse()) {
    const indent = text.slice(text.lastIndexOf("\n", at) + 1, at);
    text = `${text.slice(0, at)}/** ${doc.replaceAll("\n", " ")} */\n${indent}${text.slice(at)}`;
  }
  writeFileSync(declarations.fileName, text);
}

/** The doc comments of a type's fields, by name. */
export function docsOf(checker, type) {
  const docs = checker.getPropertiesOfType(type).map((field) => [field.name, field.getDocumentationComment(checker)]);
  return Object.fromEntries(docs.filter(([, doc]) => doc).map(([name, doc]) => [name, doc.replaceAll("\n", " ")]));
}

/** The docs of the fields of a file's schemas, each under its name in OpenAPI. A call's input has the call's name. */
function* schemaDocs(checker, source) {
  const typeAt = (type, ...path) =>
    path.reduce((outer, field) => checker.getTypeOfSymbol(checker.getPropertyOfType(outer, field)), type);
  for (const { name, initializer } of constantsOf(source)) {
    const at = (...path) => typeAt(checker.getTypeAtLocation(name), ...path);
    const subject = /^(\w+)Calls$/.exec(name.text)?.[1];
    if (subject) {
      for (const { name: verb } of checker.getPropertiesOfType(at()))
        yield [`${subject}.${verb}`, docsOf(checker, at(verb, "input", "shape"))];
    } else if (name.text === "conversationOptions") {
      yield ["ConversationOptions", docsOf(checker, at("shape"))];
    } else if (name.text === "eventInput") {
      for (const event of at("_input").getTypes())
        yield [`EventInput.${typeAt(event, "kind").value}`, docsOf(checker, event)];
    } else if (initializer?.expression?.text === "named" && at("_output").isObjectType()) {
      yield [initializer.arguments[0].text, docsOf(checker, at("_output"))];
    }
  }
}

export function buildFieldDocs() {
  const modules = readdirSync("src/api", { recursive: true }).filter((file) => file.endsWith(".ts"));
  const sourceOf = (file) => resolve("src/api", file);
  const declarationsOf = (file) => resolve("dist/api", file.replace(/ts$/, "d.ts"));
  const api = new API();
  try {
    const program = api.createProgram([...modules.map(sourceOf), ...modules.map(declarationsOf)], OPTIONS);
    const { checker } = program.getProject();
    const components = [];
    for (const file of modules) {
      const source = program.getSourceFile(sourceOf(file));
      restoreDocs(checker, source, program.getSourceFile(declarationsOf(file)));
      components.push(...schemaDocs(checker, source));
    }
    writeFileSync("dist/field-docs.json", JSON.stringify(Object.fromEntries(components)));
  } finally {
    api.close();
  }
}
