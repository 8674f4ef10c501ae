import { PLAN_LIMITS } from "../../api/actions.js";
import type { Operation } from "../../api/operations.js";
import { formatPath, jsonText } from "../../core/decode.js";
import { messageOf } from "../../core/errors.js";
import { isObject } from "../../core/objects.js";
import { jsonSchemaOf } from "./json-schema.js";

const NUMBER = /\d+(\.\d+)?(e[+-]?\d+)?/iy;

function isAltered([written, fraction, exponent]: RegExpExecArray): boolean {
  const value = Number(written);
  return (
    !Number.isFinite(value) || (!fraction && !exponent && written.length > 15 && BigInt(written) !== BigInt(value))
  );
}

/** What `JSON.parse` changes in silence in this valid JSON text: a key that is held twice, or too long a number. */
function lossIn(text: string): string | undefined {
  const open: Set<string>[] = [];
  let [start, end] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    const character = text[at] as string;
    if (character === "{") open.push(new Set());
    else if (character === "}") open.pop();
    else if (character === '"') {
      for (start = at++; text[at] !== '"'; at++) if (text[at] === "\\") at++;
      end = at + 1;
    } else if (character === ":") {
      const [keys, key] = [open.at(-1) as Set<string>, JSON.parse(text.slice(start, end)) as string];
      if (keys.has(key)) return `The key ${JSON.stringify(key.slice(0, 60))} appears twice. Give it once.`;
      keys.add(key);
    } else if (character >= "0" && character <= "9") {
      NUMBER.lastIndex = at;
      const number = NUMBER.exec(text) as RegExpExecArray;
      if (isAltered(number)) return `The number ${number[0].slice(0, 60)} cannot be read exactly. Give it as a string.`;
      at = NUMBER.lastIndex - 1;
    }
  }
  return undefined;
}

/** An input as plain JSON, which is what is kept and approved. With a fault, it is whatever can be kept of it. */
export function readInput(input: unknown): { json: unknown; fault?: string } {
  const { inputLength } = PLAN_LIMITS;
  if (typeof input === "string" && input.length > inputLength)
    return { json: null, fault: `The input is over ${inputLength} characters. Pass a shorter one.` };
  let value = input ?? {};
  if (typeof input === "string") {
    try {
      // Some models send nothing at all for a tool that takes no arguments.
      value = JSON.parse(input.trim() || "{}");
    } catch (error) {
      return { json: input, fault: `The input must be one JSON value and nothing else: ${messageOf(error)}` };
    }
    const fault = lossIn(input);
    if (fault) return { json: input, fault };
  }
  try {
    return { json: JSON.parse(jsonText(value, "The input", inputLength)) };
  } catch (error) {
    return { json: null, fault: messageOf(error) };
  }
}

/** The input as the operation's code gets it, unless it does not fit the schema, and everything that is wrong with it. */
export async function decodeInput(
  { schema }: Operation,
  json: unknown,
): Promise<{ decoded?: { value: unknown }; faults: string[] }> {
  const unknown = jsonSchemaOf(schema).unknownFields(json);
  const faults = unknown.map((path) => `${path.slice(0, 200)}: unknown field; remove it, or fix its spelling.`);
  // A copy, since what is recorded must not change with what an operation does to its input.
  const result = await schema["~standard"].validate(structuredClone(json));
  if (!result.issues) return { decoded: result, faults };
  for (const issue of result.issues) {
    if (unknown.length > 0 && (issue as { code?: string }).code === "unrecognized_keys") continue;
    const path = formatPath((issue.path ?? []).map((step) => (isObject(step) ? step.key : step) as PropertyKey));
    faults.push(path ? `${path}: ${issue.message}` : issue.message);
  }
  return { faults };
}

/** The strings and numbers at or below a path such as `items.*.id`. */
export function valuesAt(
  value: unknown,
  steps: string[],
  path: PropertyKey[] = [],
): { path: string; value: string; isNumber?: true }[] {
  if (value === null || value === undefined || value === "") return [];
  const [step = "*", ...rest] = steps;
  // One value where the path expects a list is still that argument.
  if (typeof value !== "object") {
    if (steps.some((each) => each !== "*")) return [];
    const found = { path: formatPath(path), value: String(value) };
    return [typeof value === "number" ? { ...found, isNumber: true } : found];
  }
  return Object.entries(value).flatMap(([key, member], i) => {
    if (Array.isArray(value)) return valuesAt(member, step === "*" ? rest : steps, [...path, i]);
    return step === "*" || step === key ? valuesAt(member, rest, [...path, key]) : [];
  });
}
