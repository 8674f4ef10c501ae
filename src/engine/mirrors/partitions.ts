import type { Request, Results } from "../../api/calls.js";
import { readablePartitions, readPartitions } from "../../store/queries/memories.js";
import type { Session } from "../../store/session.js";
import type { Store } from "../../store/store.js";
import { ownerOf, readableScopes } from "../conversations/conversation-ref.js";

/** In hex, because outside stores forbid some characters in a name, and give others a meaning. */
export const shelfOf = (store: Store, scope: string, owner: string): string =>
  Buffer.from(store.digest(`shelf\n${scope}\n${owner}`), "base64url").toString("hex");

/** The shelves that a conversation may read, and that hold anything. */
export async function listShelves(
  session: Session,
  view: Request<"mirrors.shelves">,
): Promise<Results["mirrors.shelves"]> {
  const { store } = session;
  const readable = readablePartitions(readableScopes(session, view), ownerOf(store, view.user));
  return (await readPartitions(store.reader, readable))
    .map(([scope, owner]) => ({ scope, shelf: shelfOf(store, scope, owner) }))
    .sort((a, b) => Number(b.scope === view.scope) - Number(a.scope === view.scope) || a.scope.localeCompare(b.scope));
}
