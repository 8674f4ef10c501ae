import { digestOf } from "../../agent/identity.js";
import { LONGEST_TOOL_NAME, withToolCharacters as plain } from "../../core/tool-names.js";

/** It never holds `__` or ends in `_`, so no server can give a tool a name that belongs to another. */
export const prefixOf = (server: string): string =>
  server
    .slice(0, 40)
    .replace(/[^A-Za-z0-9-]+/g, "_")
    .replace(/^_|_$/g, "");

/** The name that the model and the policy know a tool by. `siblings` are the names of all its server's tools. */
export function namesFor(prefix: string, siblings: readonly string[]): (tool: string) => string {
  const uses = new Map<string, number>();
  for (const tool of siblings) uses.set(plain(tool), (uses.get(plain(tool)) ?? 0) + 1);
  return (tool) => {
    const name = `${prefix}__${plain(tool)}`;
    const isClear = name.length <= LONGEST_TOOL_NAME && (tool === plain(tool) || uses.get(plain(tool)) === 1);
    return isClear ? name : `${name.slice(0, LONGEST_TOOL_NAME - 9)}-${digestOf(tool).slice(0, 8)}`;
  };
}
