import type { UserOptions } from "../../api/users.js";
import { permit } from "../../core/caller.js";
import { notFound, requireId } from "../../core/ids.js";
import type { Reader } from "../../store/database.js";
import { withRepeats } from "../../store/queries/hiding.js";
import { type FullMemory, readMemories } from "../../store/queries/memories.js";
import { belongsTo, type UserRef } from "../../store/queries/users.js";
import type { Session } from "../../store/session.js";
import { ownerOf } from "../conversations/conversation-ref.js";
import { withCopies } from "../memories/copies.js";

export function userRef({ store, caller }: Session, { scope, user }: UserOptions): UserRef {
  permit(caller, scope);
  return { scope, owner: ownerOf(store, user) };
}

/** Another user's id gets the same answer as one that does not exist. */
export async function requireOwn(reader: Reader, user: UserRef, id: string): Promise<FullMemory> {
  const [memory] = await readMemories(reader, [requireId(id, "mem")], belongsTo(user));
  if (!memory) throw notFound(id, "List the user's memories to see their ids.");
  return memory;
}

/** A memory, and all the user's others that say the same. */
export async function withEquals(reader: Reader, user: UserRef, { id }: FullMemory): Promise<FullMemory[]> {
  const copies = await withCopies(reader, await withRepeats(reader, [id]));
  return readMemories(reader, await withRepeats(reader, copies), belongsTo(user));
}
