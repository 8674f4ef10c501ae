import { namesOfItem } from "../../core/items.js";
import { ResultFields } from "../../core/result-fields.js";
import { parseLayout } from "../../core/result-parts.js";
import { itemDigestOf } from "../../ledger/digests.js";
import { readEvidence } from "../../store/queries/evidence.js";
import { readNodes, readQuotedItems } from "../../store/queries/lineage.js";
import type { FullMemory } from "../../store/queries/memories.js";
import type { Store } from "../../store/store.js";

/** The item of the element that a memory quotes. Only its digest is stored, so it is known while the result's text is. */
export async function quotedItem({ reader, database }: Store, { id, event }: FullMemory): Promise<string | undefined> {
  const items = (await readQuotedItems(reader, [id])).get(id);
  if (items === undefined || event === null) return undefined;
  const [result] = await readNodes(reader, [event]);
  const layout = parseLayout(result?.layout ?? null);
  const text = (await readEvidence(reader, [event])).get(event)?.body;
  if (!layout || text === undefined) return undefined;
  for (const { item } of new ResultFields(text, { item: layout.item }, "").selectByElement([""])) {
    const [name] = namesOfItem(item ?? "");
    if (name !== undefined && items.startsWith(itemDigestOf(database.meta.secret, name))) return item;
  }
  return undefined;
}
