import { readFile, stat } from "node:fs/promises";
import { CustodyError, messageOf } from "../../core/errors.js";
import { LIMITS } from "../../core/limits.js";
import { type Policy, parsePolicy } from "../../core/policy.js";
import type { PolicyDocument } from "../../core/policy-schema.js";

const invalid = (message: string, cause?: unknown): CustodyError =>
  new CustodyError("invalid-policy", message, { cause });

async function readText(file: string): Promise<string> {
  try {
    if ((await stat(file)).size > LIMITS.policyBytes) throw new Error(`it is over ${LIMITS.policyBytes} bytes`);
    return new TextDecoder("utf-8", { fatal: true }).decode(await readFile(file));
  } catch (error) {
    throw invalid(
      `${file}: cannot read the policy: ${messageOf(error)}. Give the path of a UTF-8 file; \`custody init\` writes one.`,
      error,
    );
  }
}

/** Reads and checks a policy file, in YAML or JSON. A fault names its line. */
export async function readPolicy(file: string): Promise<Policy> {
  const text = (await readText(file)).replace(/\r(?!\n)/g, "\n");
  const { LineCounter, isMap, isNode, isScalar, parseDocument, visit } = await import("yaml");
  const lines = new LineCounter();
  // The library's own check for repeated keys takes quadratic time.
  const document = parseDocument(text, { lineCounter: lines, prettyErrors: false, merge: true, uniqueKeys: false });
  const at = (offset: number): string => `${file}:${lines.linePos(offset).line}`;
  const [fault] = [...document.errors, ...document.warnings];
  if (fault?.code === "RESOURCE_EXHAUSTION")
    throw invalid(`${at(fault.pos[0])}: the policy nests too deep. Flatten it.`);
  if (fault) throw invalid(`${at(fault.pos[0])}: ${fault.message}. Fix the YAML or JSON there.`);
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>();
      for (const { key } of items) {
        if (!isScalar(key)) continue;
        if (seen.has(key.value))
          throw invalid(`${at(key.range?.[0] ?? 0)}: Map keys must be unique. Remove or rename one of the two.`);
        seen.add(key.value);
      }
    },
  });
  let value: unknown;
  try {
    value = document.toJS();
  } catch (error) {
    throw invalid(`${file}: ${messageOf(error)}. Write the values out in full.`, error);
  }
  if (value === null)
    throw invalid(`${file}: the policy is empty. Write {} for the default policy, or run \`custody init\`.`);
  return parsePolicy(value as PolicyDocument, (path) => {
    // A missing key has no node of its own, so its fault is placed on the nearest that encloses it.
    for (let depth = path.length; depth >= 0; depth--) {
      const parent = depth > 0 && document.getIn(path.slice(0, depth - 1), true);
      const pair = isMap(parent)
        ? parent.items.find(({ key }) => isScalar(key) && key.value === path[depth - 1])
        : undefined;
      const node = pair?.key ?? document.getIn(path.slice(0, depth), true);
      if (isNode(node) && node.range) return at(node.range[0]);
    }
    return file;
  });
}
