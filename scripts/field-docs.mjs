// The compiler leaves a field's doc comment out of a declaration file when it inferred the type, as it does for every
// schema in src/api. This puts the comments back, so that a user's editor shows them, and lists them for OpenAPI.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { SyntaxKind } from "typescript/ast";
import { API, ModuleKind, ScriptTarget } from "typescript/sync";

const OPTIONS = {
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

const constantsOf = (file) =>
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

/** For each `named("Name", ...)` constant of a file: its name, and the docs of its fields. */
function* componentDocs(checker, source) {
  const fieldOf = (type, name) => checker.getTypeOfSymbol(checker.getPropertyOfType(type, name));
  for (const { name, initializer } of constantsOf(source)) {
    if (initializer?.expression?.text !== "named") continue;
    const output = fieldOf(checker.getTypeAtLocation(name), "_output");
    if (!output.isObjectType()) continue;
    const docs = checker
      .getPropertiesOfType(output)
      .map((field) => [field.name, field.getDocumentationComment(checker)]);
    yield [initializer.arguments[0].text, Object.fromEntries(docs.filter(([, doc]) => doc))];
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
      components.push(...componentDocs(checker, source));
    }
    writeFileSync("dist/field-docs.json", JSON.stringify(Object.fromEntries(components)));
  } finally {
    api.close();
  }
}
