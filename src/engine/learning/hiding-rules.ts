import { LEARNING_LIMITS } from "../../api/learning.js";
import type { Policy } from "../../core/policy.js";
import { type Authority, IMPORT_PREFIX, NOTE, USER, USER_PREFERENCE } from "../../core/vocabulary.js";
import type { LearningTaskRow } from "../../store/learning-tables.js";
import type { PrivateMemory } from "../../store/queries/facts.js";

// Which of a user's memories their own words may hide.

/** When something was said. Messages with no time come before all others, in the order in which they were witnessed. */
export type Said = Pick<PrivateMemory, "at" | "quote_or_turn">;

export const saidIn = ({ said, id }: LearningTaskRow): Said => ({ at: said, quote_or_turn: id });

export const bySaid = (a: Said, b: Said): number => (a.at ?? 0) - (b.at ?? 0) || a.quote_or_turn - b.quote_or_turn;

export const endOf = ({ expires }: Pick<PrivateMemory, "expires">): number => expires ?? Infinity;

export const factAuthority = (policy: Policy): Authority =>
  policy.authorities.get(USER_PREFERENCE)?.from.includes(USER) ? USER_PREFERENCE : NOTE;

/** A user cannot talk away a claim that they could not have made, such as their credit limit. */
const isUsersToHide = ({ authority, origin }: PrivateMemory): boolean =>
  authority === NOTE || origin === "USER" || (authority === USER_PREFERENCE && origin !== "TOOL");

/** A tool's record is not outdated by what a user says. What another store had learnt about them is. */
const isToolsRecord = ({ origin, source }: PrivateMemory): boolean =>
  origin === "TOOL" && !source.startsWith(IMPORT_PREFIX);

/** For a memory that is no fact. It must be short enough that the learner saw all that would be lost. */
export const mayReplace = (memory: PrivateMemory): boolean =>
  isUsersToHide(memory) && !isToolsRecord(memory) && memory.length <= LEARNING_LIMITS.factLength;

/** A request covers what was said before it and in its own turn. Done again, it covers only what was stored since. */
export function mayForget(memory: PrivateMemory, request: LearningTaskRow): boolean {
  if (request.step === "forget" && memory.id <= (request.forgot_through ?? 0)) return false;
  const sameTurn = memory.conv === request.conv && memory.quote_or_turn === request.id;
  return isUsersToHide(memory) && (sameTurn || bySaid(memory, saidIn(request)) < 0);
}
