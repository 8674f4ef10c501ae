import type { Reader } from "../../store/database.js";
import { readMemories } from "../../store/queries/memories.js";
import type { Text } from "../memories/writes.js";

/** What a fact has besides its words. */
export type Terms = Pick<Text, "expires" | "standing" | "metadata">;

export interface Restatement {
  terms: Terms;
  /** The fact that it is one more witness of. */
  repeats?: number;
  /** The fact that it says again on narrower terms, which the earlier witnesses would outlast. */
  narrows?: number;
}

/**
 * How to store a statement that says the same as a live memory. The newest witness is the one that is shown, corrected
 * and exported, so it takes the terms that it leaves unsaid. `keepsExpiry` says whether the expiry is one of those.
 */
export async function restate(
  reader: Reader,
  given: Terms,
  same: { id: number } | undefined,
  { keepsExpiry }: { keepsExpiry: boolean },
): Promise<Restatement> {
  const [old] = same ? await readMemories(reader, [same.id]) : [];
  if (!old || old.fact === null) return { terms: given };
  const terms = {
    expires: given.expires ?? (keepsExpiry ? (old.expires ?? undefined) : undefined),
    standing: given.standing ?? old.standing === 1,
    metadata: given.metadata ?? old.metadata ?? undefined,
  };
  const endsSooner = (terms.expires ?? Infinity) < (old.expires ?? Infinity);
  const stopsStanding = old.standing === 1 && !terms.standing;
  return endsSooner || stopsStanding ? { terms, narrows: old.fact } : { terms, repeats: old.fact };
}
