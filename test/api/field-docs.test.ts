import { fileURLToPath } from "node:url";
import { API, ModuleKind } from "typescript/sync";
import { expect, onTestFinished, test } from "vitest";

test("the published types keep the docs that an editor shows", () => {
  const api = new API();
  onTestFinished(() => api.close());
  const index = fileURLToPath(new URL("../../dist/index.d.ts", import.meta.url));
  const program = api.createProgram([index], { module: ModuleKind.NodeNext, strict: true, skipLibCheck: true });
  const { checker } = program.getProject();
  const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(index)));

  function docOf(path) {
    const [name, ...fields] = path.split(".");
    let symbol = checker.getAliasedSymbol(exported.find((each) => each.name === name));
    let type = checker.getDeclaredTypeOfSymbol(symbol);
    for (const field of fields) {
      symbol = checker.getPropertyOfType(type, field);
      type = checker.getTypeOfSymbol(symbol);
    }
    return symbol.getDocumentationComment(checker);
  }
  expect(docOf("Hit.excerpt")).toMatch(/words that were proposed/);
  expect(docOf("Swept.incidents")).toMatch(/outstanding withdrawals/);
  expect(docOf("ReviewItem.memory.excerpt")).toMatch(/words that were proposed/);
  expect(docOf("GrantInput.expires")).toMatch(/span from now/);
  expect(docOf("Custody.tokens.mint")).toMatch(/short-lived token/);
});
