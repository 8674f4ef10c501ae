import { commitment } from "../../ledger/digests.js";
import type { Reader } from "../../store/database.js";
import type { MirrorRow } from "../../store/mirror-tables.js";
import { readMemories } from "../../store/queries/memories.js";
import * as outbox from "../../store/queries/outbox.js";
import type { Rules } from "../../store/queries/rules.js";
import { asShown } from "../memories/shown.js";

/** A memory, with what a mirror should hold of it if it is a live quote that carries more than its excerpt. */
export interface TrackedText extends outbox.Tracked {
  shown?: { text: string; version: string };
}

/** These memories as they stand now, as far as the mirror covers them. */
export async function readTrackedTexts(
  reader: Reader,
  rules: Rules,
  mirror: MirrorRow,
  ids: readonly number[],
): Promise<TrackedText[]> {
  const tracked = await outbox.readTracked(reader, mirror, ids);
  const widened = tracked.flatMap(({ id, live, widened }) => (live && widened ? id : []));
  const quotes = await asShown(reader, rules, await readMemories(reader, widened));
  const texts = new Map(quotes.map(({ id, content }) => [id, content ?? ""]));
  return tracked.map((memory) => {
    const text = texts.get(memory.id);
    // With the memory's salt, so that nobody can test a guess at words that have been erased.
    return text === undefined ? memory : { ...memory, shown: { text, version: commitment(memory.salt ?? "", text) } };
  });
}

/** Whether the mirror may hold words that are not to be shown, or lack some that are. */
export const hasOtherText = ({ row, shown }: TrackedText): boolean =>
  row !== undefined && row.there !== "no" && row.version !== (shown?.version ?? null);
