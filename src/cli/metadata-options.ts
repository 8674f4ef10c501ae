import { InvalidArgumentError, Option } from "commander";
import type { Scalar } from "../core/metadata.js";
import { type Fields, isObject } from "../core/objects.js";

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A shell has no types, so `42` matches the number and the string alike. */
function addCondition(text: string, earlier: Record<string, Scalar[]> = {}): Record<string, Scalar[]> {
  const [, field, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (field === undefined || value === undefined)
    throw new InvalidArgumentError("Write it as field=value, such as category=travel.");
  const typed = parsed(value);
  const isLiteral = typed === null || typeof typed === "boolean" || Number.isFinite(typed);
  const before = Object.hasOwn(earlier, field) ? (earlier[field] as Scalar[]) : [];
  return { ...earlier, [field]: [...before, value, ...(isLiteral ? [typed as Scalar] : [])] };
}

function jsonObject(text: string): Fields {
  const value = parsed(text);
  if (isObject(value)) return value;
  throw new InvalidArgumentError(`Give a JSON object, such as '{"category":"travel"}'.`);
}

export const whereOption = (): Option =>
  new Option("--where <field=value>", "only with this metadata (repeatable; one field twice means either)").argParser(
    addCondition,
  );

export const metadataOption = (): Option =>
  new Option("--metadata <json>", "a JSON object to filter by later").argParser(jsonObject);
