import { type Entry, formatOf, fromRuns } from "../../ledger/entries.js";
import type { Reader } from "../../store/database.js";
import { digestRemains, hasRemnant } from "../../store/queries/erasure.js";
import { Fault } from "./fault.js";

/** What an erasure left for incidents to go by must be what its entry commits to. */
export async function checkRemains(reader: Reader, entry: Entry): Promise<void> {
  const { erased, erasedConversations, remains } = entry.change ?? {};
  const nodes = [...fromRuns(erased)];
  const changed =
    formatOf(entry) === 1
      ? await hasRemnant(reader, nodes)
      : (await digestRemains(reader, nodes, [...fromRuns(erasedConversations)])) !== remains;
  if (changed)
    throw new Fault(
      entry.index,
      "what it kept of the erased records, so that incidents can still match them, has been changed.",
    );
}
