import { nodeId } from "../../core/ids.js";
import type { Entry, Restatement } from "../../ledger/entries.js";
import type { Reader } from "../../store/database.js";
import { readNodes } from "../../store/queries/lineage.js";
import { readEntries } from "../../store/queries/tree.js";
import type { NodeRow } from "../../store/tables.js";
import { Fault } from "./fault.js";

/** What the entry that each of these nodes points at says of it, by the node's id. */
export async function readRestatements(
  reader: Reader,
  nodes: Iterable<Pick<NodeRow, "id" | "restated">>,
): Promise<Map<number, Restatement>> {
  const pointsAt = new Map([...nodes].flatMap(({ id, restated }) => (restated === null ? [] : [[id, restated]])));
  const found = new Map<number, Restatement>();
  if (pointsAt.size === 0) return found;
  for (const [index, { change }] of await readEntries(reader, [...new Set(pointsAt.values())]))
    for (const each of change?.restated ?? []) if (pointsAt.get(each.id) === index) found.set(each.id, each);
  return found;
}

/** A row that points at an earlier entry than the last to restate it has had its old text put back. */
export async function requireLatest(reader: Reader, { change, index }: Entry): Promise<void> {
  const ids = (change?.restated ?? []).map(({ id }) => id);
  const behind = (await readNodes(reader, ids)).find(({ restated }) => (restated ?? -1) < index);
  if (behind) throw new Fault(index, `it rewrote ${nodeId(behind.kind, behind.id)}, which is stored as it was before.`);
}
