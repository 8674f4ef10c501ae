import { CustodyError } from "./errors.js";
import type { NodeKind } from "./vocabulary.js";

export type IdPrefix = "mem" | "evt" | "plan" | "inc";

export const formatId = (prefix: IdPrefix, number: number): string => `${prefix}_${number}`;

export const nodeId = (kind: NodeKind, number: number): string =>
  formatId(kind === "memory" ? "mem" : kind === "plan" ? "plan" : "evt", number);

/** The number in one of our ids, if it has one of these prefixes. */
export function idNumber(id: string | null | undefined, ...prefixes: IdPrefix[]): number | undefined {
  const [, prefix, digits] = /^([a-z]+)_([1-9]\d{0,14})$/.exec(id ?? "") ?? [];
  return prefixes.includes(prefix as IdPrefix) ? Number(digits) : undefined;
}

export function notFound(id: string, fix = "Check the id, and the store that it came from."): CustodyError {
  return new CustodyError("not-found", `There is no ${JSON.stringify(id.slice(0, 80))} here. ${fix}`);
}

export function requireId(id: string, ...prefixes: [IdPrefix, ...IdPrefix[]]): number {
  const number = idNumber(id, ...prefixes);
  if (number === undefined) throw notFound(id, `An id of this kind looks like ${formatId(prefixes[0], 12)}.`);
  return number;
}
