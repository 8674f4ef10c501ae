import { nodeId } from "../../core/ids.js";
import type { Entry } from "../../ledger/entries.js";
import type { Reader } from "../../store/database.js";
import { readNodes } from "../../store/queries/lineage.js";
import { Fault } from "./fault.js";

/** A row that points at an earlier entry than the last to restate it has had its old text put back. */
export async function requireLatest(reader: Reader, { change, index }: Entry): Promise<void> {
  const ids = (change?.restated ?? []).map(({ id }) => id);
  const behind = (await readNodes(reader, ids)).find(({ restated }) => (restated ?? -1) < index);
  if (behind) throw new Fault(index, `it rewrote ${nodeId(behind.kind, behind.id)}, which is stored as it was before.`);
}
