import { LIMITS } from "../core/limits.js";
import { isObject } from "../core/objects.js";
import { type BlockHit, hitsIn, isOurRendering } from "../core/text/recalled-block.js";
import type { CallBlock } from "./message.js";
import { decodeJson, fieldsOf, stringOf } from "./values.js";

const NAMED_OURS = /^(?:mcp_{1,2})?(?:agent[-_])?custody(?:__|[-_.:/])(remember|recall)$/;
const MAYBE_OURS = /^(?:mcp__.+__)?(remember|recall)$/;
const MEMORY_ID = /^mem_\d+$/;
const VERDICTS = new Set<unknown>(["ALLOW", "QUARANTINE", "DENY"]);
const DECISION_FIELDS = new Set("verdict id status repeat entry rule reason nearMatches observed".split(" "));

const isNamed = (pattern: RegExp, call: CallBlock, tool: string): boolean => pattern.exec(call.tool)?.[1] === tool;

/** Replaying another tool's call by mistake gives it nothing, since the gate decides. */
export function isRememberCall(call: CallBlock): boolean {
  if (isNamed(NAMED_OURS, call, "remember")) return true;
  return isNamed(MAYBE_OURS, call, "remember") && typeof fieldsOf(call.args).content === "string";
}

/** A relay adds no class, so the name alone is not enough, and another server's tool never qualifies. */
export function isOurDecision(call: CallBlock, result: unknown): boolean {
  if (isNamed(NAMED_OURS, call, "remember")) return true;
  if (call.tool !== "remember" || !isRememberCall(call)) return false;
  const decision = fieldsOf(decodeJson(result));
  return VERDICTS.has(decision.verdict) && Object.keys(decision).every((field) => DECISION_FIELDS.has(field));
}

/** The hits of a recorded call of our `recall`, without their ids, which may be another store's. */
export function recordedHits(call: CallBlock, result: unknown): BlockHit[] | undefined {
  const named = isNamed(NAMED_OURS, call, "recall");
  if (!named && !isNamed(MAYBE_OURS, call, "recall")) return undefined;
  if (typeof result === "string" && isOurRendering(result)) return hitsIn(result, false);
  // No hits render as no text.
  if (result === "" && (named || "query" in fieldsOf(call.args))) return [];
  const decoded = decodeJson(result);
  const list = isObject(decoded) && Object.keys(decoded).length === 1 ? Object.values(decoded)[0] : decoded;
  if (typeof list === "string" && isOurRendering(list)) return hitsIn(list, false);
  if (Array.isArray(list) && list.every((hit) => MEMORY_ID.test(stringOf(fieldsOf(hit).id) ?? ""))) {
    return list.slice(0, LIMITS.hitsPerRecall).map(() => ({}));
  }
  return named ? [{}] : undefined;
}
