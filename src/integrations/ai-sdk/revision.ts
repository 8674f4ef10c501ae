import type { Tool } from "ai";
import * as sdk from "ai";
import { digestOf } from "../../agent/identity.js";

const revisions = new WeakMap<Tool, string | undefined>();

/** Version 6 of the SDK has no fingerprints. */
async function fingerprintOf(tool: Tool): Promise<string | undefined> {
  if (sdk.fingerprintTools) return (await sdk.fingerprintTools({ tool })).tool;
  return digestOf([tool.title, tool.description, await sdk.asSchema(tool.inputSchema).jsonSchema]);
}

export async function revisionOf(tool: Tool): Promise<string | undefined> {
  if (!revisions.has(tool)) revisions.set(tool, await fingerprintOf(tool));
  return revisions.get(tool);
}
