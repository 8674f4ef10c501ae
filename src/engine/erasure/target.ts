import type { Request } from "../../api/calls.js";
import { scopeToChange } from "../../core/caller.js";
import { CustodyError } from "../../core/errors.js";
import { within } from "../../core/scope.js";
import { nameDigestOf } from "../../ledger/digests.js";
import type { Reader } from "../../store/database.js";
import { type ConversationFilter, readNodesOf } from "../../store/queries/erasure.js";
import { hasFactsAfter } from "../../store/queries/facts.js";
import { lastNode, type PlacedNode, readNodes } from "../../store/queries/lineage.js";
import { readMemories } from "../../store/queries/memories.js";
import type { Session } from "../../store/session.js";
import { ownerOf } from "../conversations/conversation-ref.js";
import { resolveIds } from "../incidents/selection.js";
import { Reach } from "../lineage/reach.js";
import { copiesToErase, linksFor } from "../memories/copies.js";
import { eventsQuotedBy, withLearntTwins } from "./facts.js";

/** What an erasure starts from, worked out before the lock is taken. */
export interface Target {
  /** Its roots are the records that were asked for. */
  reach: Reach;
  /** The newest record when it was worked out. */
  through: number;
  /** Absent when single records are erased. */
  filter: ConversationFilter | undefined;
  /** The records that were named by id. */
  named: ReadonlySet<number>;
  /** Whose descendants are destroyed too: nobody's, those of the roots' users, or everyone's. */
  cascade: "none" | "own" | "all";
  /** See `linksFor`. */
  links: ReadonlyMap<number, number>;
}

export const rootsOf = (reach: Reach): number[] =>
  [...reach.nodes].flatMap(([id, { cause }]) => (cause === undefined ? id : []));

/** The events that these memories quote, which hold the same text. */
async function quotedEvents(reader: Reader, ids: readonly number[]): Promise<number[]> {
  return (await readMemories(reader, ids)).flatMap(eventsQuotedBy);
}

/** What an erasure of these records starts from. */
async function rootsFor(reader: Reader, named: readonly number[]): Promise<PlacedNode[]> {
  const { ids: copies, sameContent } = await copiesToErase(reader, named);
  const ids = await withLearntTwins(reader, copies);
  return readNodes(reader, [...new Set([...ids, ...(await quotedEvents(reader, [...ids, ...sameContent]))])]);
}

const filterOf = (
  { store, caller }: Session,
  { user, conversation, scope }: Request<"memories.erase">,
): ConversationFilter => ({
  owner: user && ownerOf(store, user),
  name: conversation,
  nameDigest: conversation && nameDigestOf(store.database.meta.secret, conversation),
  scope: scopeToChange(caller, scope),
});

export async function findTarget(session: Session, request: Request<"memories.erase">): Promise<Target> {
  const { reader } = session.store;
  const { id, user, conversation, scope, deep } = request;
  if ((id === undefined) === [user, conversation, scope].every((given) => given === undefined)) {
    throw new CustodyError("invalid-input", "Say what to erase: either an id, or a user, a conversation or a scope.");
  }
  const named = id === undefined ? [] : await resolveIds(session, id);
  const through = await lastNode(reader);
  const filter = id === undefined ? filterOf(session, request) : undefined;
  const roots = filter
    ? await readNodesOf(reader, filter, through)
    : (await rootsFor(reader, named)).filter((root) => root.id <= through);
  const reach = new Reach(false, through);
  await reach.extend(reader, roots);
  const everything = id === undefined && conversation === undefined;
  return {
    reach,
    through,
    filter,
    named: new Set(named),
    cascade: deep ? "all" : everything ? "own" : "none",
    links: everything ? new Map() : await linksFor(reader, deep ? [...reach.nodes.keys()] : rootsOf(reach)),
  };
}

const inFilter = ({ owner, name, scope }: ConversationFilter, node: PlacedNode): boolean =>
  (owner ?? node.owner) === node.owner && (name ?? node.name) === node.name && within(scope ?? node.scope, node.scope);

/** Takes in what was written since the target was found, such as a repeat that a learner has just stored. */
export async function catchUp(reader: Reader, { reach, filter, named, through }: Target): Promise<void> {
  if (filter) return reach.catchUp(reader, (node) => inFilter(filter, node));
  const added = (await hasFactsAfter(reader, through)) ? await rootsFor(reader, [...named]) : [];
  await reach.extend(
    reader,
    added.filter(({ id }) => id <= through && !reach.nodes.has(id)),
  );
  const ids = new Set(added.map(({ id }) => id));
  await reach.catchUp(reader, ({ id }) => ids.has(id));
}
