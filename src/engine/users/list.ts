import type { Request } from "../../api/calls.js";
import type { Page } from "../../api/memories.js";
import type { UserMemory } from "../../api/users.js";
import { groupBy } from "../../core/groups.js";
import { isCopy } from "../../core/redaction.js";
import type { Reader } from "../../store/database.js";
import { type FullMemory, readMemories } from "../../store/queries/memories.js";
import { hasMetadata } from "../../store/queries/metadata.js";
import { isShownToUser, type Listed, partitionsOf, readListed, type UserRef } from "../../store/queries/users.js";
import type { Session } from "../../store/session.js";
import { allOf, sql } from "../../store/sql.js";
import { wordsOf } from "../memories/copies.js";
import { cursorOf, DEFAULT_PAGE, pageOf } from "../pages.js";
import { queueClock } from "../review/queue.js";
import { searchMemories } from "../search/search.js";
import { userRef } from "./ownership.js";
import { viewGroups } from "./views.js";

/** Memories are shown as one only if all of this is the same. */
const placeOf = ({ scope, owner, status }: Listed): string => `${scope}\n${owner}\n${status}`;

/** For each memory, the newest of its equal copies. Text is read only where one sentence was quoted in several ways. */
async function newestCopies(reader: Reader, memories: readonly Listed[]): Promise<Map<number, number>> {
  const sameContent = [...groupBy(memories, (memory) => `${placeOf(memory)}\n${memory.digest}`).values()];
  const mixed = sameContent.filter((group) => new Set(group.map((memory) => memory.excerpt_digest)).size > 1);
  const texts = await readMemories(
    reader,
    mixed.flat().map(({ id }) => id),
  );
  const byId = new Map(texts.map((memory) => [memory.id, memory]));
  const newest = new Map<number, number>();
  for (const group of sameContent) {
    const distinct: FullMemory[] = [];
    for (const { id } of group) {
      const memory = byId.get(id);
      const copy = memory ? distinct.find((other) => isCopy(wordsOf(other), wordsOf(memory))) : group[0];
      if (memory && !copy) distinct.push(memory);
      newest.set(id, copy?.id ?? id);
    }
  }
  return newest;
}

/** The ids of each fact's witnesses and copies, by the first of them. Both are in the order given. */
async function groupFacts(reader: Reader, memories: readonly Listed[]): Promise<Map<number, number[]>> {
  const copies = await newestCopies(reader, memories);
  const firstOf = new Map<string, number>();
  const groups = groupBy(memories, (memory) => {
    const names = [`copy ${copies.get(memory.id)}`];
    if (memory.fact !== null) names.push(`fact ${memory.fact}\n${placeOf(memory)}`);
    const first = names.map((name) => firstOf.get(name)).find((id) => id !== undefined) ?? memory.id;
    for (const name of names) firstOf.set(name, first);
    return first;
  });
  return new Map([...groups].map(([first, members]) => [first, members.map(({ id }) => id)]));
}

/** The first ids of the groups that hold the best matches, best first. */
async function searchGroups(
  reader: Reader,
  user: UserRef,
  groups: ReadonlyMap<number, number[]>,
  { query, limit }: { query: string; limit: number },
): Promise<number[]> {
  const firstOf = new Map([...groups].flatMap(([first, ids]) => ids.map((id) => [id, first] as const)));
  const matches = await searchMemories(reader, {
    query,
    partitions: partitionsOf(user),
    condition: sql`m.id IN ${[...firstOf.keys()]}`,
    // Enough to fill the page even if every repeat and copy matches.
    limit: limit + firstOf.size - groups.size,
  });
  return [...new Set(matches.flatMap(({ id }) => firstOf.get(id) ?? []))].slice(0, limit);
}

export async function listForUser(session: Session, request: Request<"user.list">): Promise<Page<UserMemory>> {
  const { store } = session;
  const { reader } = store;
  const { status = ["live", "provisional"], query = "", where, limit = DEFAULT_PAGE } = request;
  const user = userRef(session, request);
  const before = cursorOf(request.after) ?? Infinity;
  const clock = await queueClock(reader, store.clock());
  const shown = await readListed(reader, user, allOf(hasMetadata(where), isShownToUser(clock)));
  const memories =
    status === "any" ? shown : shown.filter((memory) => [status].flat().some((wanted) => wanted === memory.status));
  const groups = await groupFacts(reader, memories);
  const firsts = query.trim()
    ? await searchGroups(reader, user, groups, { query, limit })
    : [...groups.keys()].filter((id) => id < before);
  const membersOf = (first: number): number[] => groups.get(first) as number[];
  return pageOf(firsts, limit, (page) => viewGroups(store, user, clock, page.map(membersOf)));
}
