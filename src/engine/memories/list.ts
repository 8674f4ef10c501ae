import type { Request } from "../../api/calls.js";
import type { MemoryRecord, Page } from "../../api/memories.js";
import { scopesFor } from "../../core/caller.js";
import { requireId } from "../../core/ids.js";
import type { Reader } from "../../store/database.js";
import { listMemoryIds, type MemoryFilter, mayMatch } from "../../store/queries/listing.js";
import { partitionsUnder, readMemories } from "../../store/queries/memories.js";
import { hasMetadata } from "../../store/queries/metadata.js";
import type { Session } from "../../store/session.js";
import type { Store } from "../../store/store.js";
import { ownerOf } from "../conversations/conversation-ref.js";
import { cursorOf, DEFAULT_PAGE, pageOf } from "../pages.js";
import { searchMemories } from "../search/search.js";
import { asShown } from "./shown.js";
import { toRecord } from "./views.js";

export const readRecordsOf = async (reader: Reader, ids: readonly number[]): Promise<MemoryRecord[]> =>
  (await readMemories(reader, ids)).map(toRecord);

async function readListedRecords(store: Store, ids: readonly number[]): Promise<MemoryRecord[]> {
  const memories = await readMemories(store.reader, ids);
  const shown = await asShown(store.reader, await store.rules(), memories);
  return memories.map((memory, place) => {
    const recalledAs = shown[place]?.content;
    return recalledAs && recalledAs !== memory.content ? { ...toRecord(memory), recalledAs } : toRecord(memory);
  });
}

export async function list({ store, caller }: Session, request: Request<"memories.list">): Promise<Page<MemoryRecord>> {
  const { reader } = store;
  const { authority, source, query, limit = DEFAULT_PAGE, status = request.incident ? "any" : "live" } = request;
  const filter: MemoryFilter = {
    scopes: scopesFor(caller, request.scope),
    status: status === "any" ? undefined : status,
    writer: request.user && ownerOf(store, request.user),
    incident: request.incident === undefined ? undefined : requireId(request.incident, "inc"),
    authority,
    source,
    ids: request.ids?.map((id) => requireId(id, "mem")),
    also: hasMetadata(request.where),
  };
  const ids = query?.trim()
    ? (
        await searchMemories(reader, {
          query,
          partitions: partitionsUnder(filter.scopes),
          condition: mayMatch(filter),
          status: filter.status,
          limit,
        })
      ).map(({ id }) => id)
    : await listMemoryIds(reader, filter, cursorOf(request.after), limit + 1);
  return pageOf(ids, limit, (page) => readListedRecords(store, page));
}
