import * as z from "zod";
import { printable } from "./fields.js";
import { LIMITS } from "./limits.js";

/** Every element of an array. It never stands for the keys of an object, which whoever wrote the result may choose. */
export const EACH = Symbol("*");

export type PathStep = string | typeof EACH;

/** The steps of a path as they are written, with their backslashes. */
function writtenSteps(path: string): string[] {
  const steps = [""];
  for (const [piece] of path.matchAll(/\\.?|./gsu)) {
    if (piece === ".") steps.push("");
    else steps[steps.length - 1] += piece;
  }
  return steps;
}

function faultInStep(step: string): string | undefined {
  const plain = step.replace(/\\./gsu, "_");
  if (step === "") return "has an empty step. Write \\. for a dot in a key";
  if (plain.includes("\\")) return "ends in a backslash. Write \\\\ for one in a key";
  if (/[[\]]/.test(plain)) return "has a bracket. Write tickets.*.status for a field of every element of an array";
  if (plain !== "*" && plain.includes("*")) return "has a * that is not a whole step. Write \\* for one in a key";
  if (/^\d+$/.test(plain)) return `has a position. Write * for every element of an array, or \\${step} for a key`;
  if (plain === "$") return "has a $. Start with the first key, or with * if the result is an array";
  if (plain !== plain.trim()) return "has a space at the edge of a key. Remove it, or put a backslash before it";
  return undefined;
}

export function faultInPath(path: string): string | undefined {
  const steps = writtenSteps(path);
  if (steps.length > LIMITS.pathSteps) return `the path has over ${LIMITS.pathSteps} steps`;
  const fault = steps.map(faultInStep).find((each) => each !== undefined);
  return fault && `the path ${fault}`;
}

export const stepsOf = (path: string): PathStep[] =>
  writtenSteps(path).map((step) => (step === "*" ? EACH : step.replace(/\\(.)/gsu, "$1")));

function writeStep(step: PathStep): string {
  if (step === EACH) return "*";
  const escaped = step.replace(/[\\.*[\]]|^\s|\s$/gu, "\\$&");
  return /^(?:\d+|\$)$/.test(escaped) ? `\\${escaped}` : escaped;
}

export const pathOf = (steps: readonly PathStep[]): string => steps.map(writeStep).join(".");

const pathText = printable(LIMITS.nameLength);

export const fieldPath = pathText.check(({ value, issues }) => {
  const message = issues.length === 0 ? faultInPath(value) : undefined;
  if (message) issues.push({ code: "custom", message, input: value });
});

/** Paths, each with a value. A fault is reported at its own key, so that a file's line can be named. */
export const byFieldPath = <Value extends z.ZodType>(each: Value): z.ZodRecord<z.ZodString, Value> =>
  z.record(z.string(), each).check(({ value, issues }) => {
    const paths = Object.keys(value);
    const report = (message: string, ...path: string[]): void =>
      void issues.push({ code: "custom", message, path, input: value });
    if (paths.length > LIMITS.ruleFields) return report(`has over ${LIMITS.ruleFields} fields; name fewer`);
    const seen = new Set<string>();
    for (const path of paths) {
      const [fault] = fieldPath.safeParse(path).error?.issues ?? [];
      const normal = fault ? path : pathOf(stepsOf(path));
      if (fault) report(fault.message, path.slice(0, LIMITS.nameLength));
      else if (seen.has(normal)) report("the path is listed twice, in two spellings. Keep one", path);
      seen.add(normal);
    }
  });
