// Reads what the reference is made of: values by running the source, and doc comments from the compiler.
import { mkdtempSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { API } from "typescript/sync";
import { constantsOf, docsOf, OPTIONS } from "../field-docs.mjs";

/** The file of each constant that holds limits, and the heading that it gets. */
export const LIMIT_GROUPS = [
  ["LIMITS", "src/core/limits.ts", "Calls"],
  ["HTTP_LIMITS", "src/api/http.ts", "HTTP"],
  ["PLAN_LIMITS", "src/api/actions.ts", "Actions"],
  ["REVIEW_LIMITS", "src/api/review.ts", "Review"],
  ["LEARNING_LIMITS", "src/api/learning.ts", "Learning"],
  ["EMBEDDING_LIMITS", "src/api/embeddings.ts", "Embedding"],
  ["MIRROR_LIMITS", "src/api/mirrors.ts", "Mirrors"],
  ["REPORT_LIMITS", "src/api/report.ts", "Audit reports"],
];
const DOCUMENTED = [
  ...LIMIT_GROUPS,
  ["StoreOptions", "src/engine/options.ts"],
  ["ClientOptions", "src/sdk/client/index.ts"],
  ["Proposal", "src/api/conversation.ts"],
];
const VALUES = [
  ...LIMIT_GROUPS,
  ["CALLS", "src/api/calls.ts"],
  ["SERVED_CALLS", "src/api/served-calls.ts"],
  ["ERROR_CODES", "src/core/errors.ts"],
  ["STATUS_OF", "src/server/problems.ts"],
  ["openApiDocument", "src/server/openapi.ts"],
  ["programFor", "src/cli/program.ts"],
];

async function readValues() {
  // Inside the project, so that the bundle finds its packages and our manifest.
  const outdir = mkdtempSync("scripts/.reference-");
  try {
    const contents = VALUES.map(([name, file]) => `export { ${name} } from "./${file}";`).join("\n");
    const settings = { bundle: true, splitting: true, format: "esm", platform: "node", packages: "external" };
    await build({ stdin: { contents, resolveDir: "." }, outdir, ...settings });
    const values = await import(pathToFileURL(resolve(outdir, "stdin.js")));
    return { ...values, program: await values.programFor() };
  } finally {
    rmSync(outdir, { recursive: true });
  }
}

function readDocs() {
  const api = new API();
  try {
    const files = DOCUMENTED.map(([, file]) => resolve(file));
    const program = api.createProgram(files, OPTIONS);
    const { checker } = program.getProject();
    const entries = DOCUMENTED.map(([wanted], index) => {
      const file = program.getSourceFile(files[index]);
      const { name } = [...constantsOf(file), ...file.statements].find(({ name }) => name?.text === wanted);
      return [wanted, docsOf(checker, checker.getTypeAtLocation(name))];
    });
    return Object.fromEntries(entries);
  } finally {
    api.close();
  }
}

export async function readSource() {
  const values = await readValues();
  const declarations = { ...values.CALLS, ...values.SERVED_CALLS };
  const document = values.openApiDocument(Object.entries(declarations).map(([name, each]) => ({ ...each, name })));
  return { ...values, declarations, document, docs: readDocs() };
}
