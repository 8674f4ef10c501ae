import { isObject } from "./objects.js";
import { keptUrl } from "./urls.js";

const ADDRESS_FIELDS = ["finalUrl", "finalURL", "final_url", "url"];
/** Where frameworks and fetch tools put the response, or what they know of it. */
const WRAPPERS = ["result", "response", "metadata", "data", "content", "structuredContent"];
const MAY_HOLD_ADDRESS = /"(?:final_?)?url\\?"/i;
const DEEPEST_WRAPPER = 2;

function decoded(value: unknown): unknown {
  if (typeof value !== "string" || !/^\s*\{/.test(value) || !MAY_HOLD_ADDRESS.test(value)) return value;
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}

/** MCP and some frameworks give a result as a list of text blocks. */
const textsIn = (blocks: readonly unknown[]): string[] =>
  blocks.flatMap((block) =>
    isObject(block) && block.type === "text" && typeof block.text === "string" ? block.text : [],
  );

function addressesIn(value: unknown, depth: number): string[] {
  if (Array.isArray(value)) return textsIn(value).flatMap((text) => addressesIn(text, depth));
  const fields = decoded(value);
  if (!isObject(fields)) return [];
  const own = ADDRESS_FIELDS.flatMap((field) => {
    const address = fields[field];
    return (typeof address === "string" && address.includes("://") && keptUrl(address)) || [];
  });
  return depth === DEEPEST_WRAPPER ? own : own.concat(WRAPPERS.flatMap((key) => addressesIn(fields[key], depth + 1)));
}

/** Where a tool's result says that it came from, if that is not the URL that was asked for. */
export const resultUrl = (result: unknown, asked: string | null): string | undefined =>
  addressesIn(result, 0).find((address) => address !== asked);
