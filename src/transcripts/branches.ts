import { invalid } from "./values.js";

/** The ids from the root of a tree of messages to `leaf`. Other branches are what the user edited or had written again. */
export function branchTo(leaf: string, parents: ReadonlyMap<string, unknown>): string[] {
  const branch: string[] = [];
  for (let id: unknown = leaf; typeof id === "string" && parents.has(id); id = parents.get(id)) {
    if (branch.push(id) > parents.size) throw invalid("A message is its own ancestor. Export the data again.");
  }
  return branch.reverse();
}
