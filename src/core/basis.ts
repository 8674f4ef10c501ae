import type { SourceClass } from "./vocabulary.js";
import { type Hold, REVIEWED } from "./vocabulary.js";

/** A set of source classes, sorted and joined by commas, so that it is stored and compared as it is. */
export type Basis = string;

export const classesOf = (basis: Basis): SourceClass[] => (basis === "" ? [] : (basis.split(",") as SourceClass[]));

export function union(a: Basis, b: Basis): Basis {
  if (a === b || b === "") return a;
  if (a === "") return b;
  return [...new Set([...classesOf(a), ...classesOf(b)])].sort().join(",");
}

/** What a memory passes on to its readers. A person who approves it answers for whatever shaped it. */
export const basisAfterReview = (basis: Basis, hold: Hold | null): Basis => (hold === "approved" ? REVIEWED : basis);
