import type { Request } from "../../api/calls.js";
import type { Hit, RecallOptions, Viewpoint } from "../../api/memories.js";
import { DEFAULT_HITS } from "../../api/mirrors.js";
import { NOT_REVOKED } from "../../core/lineage.js";
import type { Reader } from "../../store/database.js";
import { hasKey, listKeyed } from "../../store/queries/keyed.js";
import {
  type FullMemory,
  IS_LIVE,
  readablePartitions,
  readMemories,
  readRivals,
  recallable,
} from "../../store/queries/memories.js";
import type { Session } from "../../store/session.js";
import { allOf, type Query } from "../../store/sql.js";
import type { Store } from "../../store/store.js";
import { type ConversationRef, conversationRef, ownerOf, readableScopes } from "../conversations/conversation-ref.js";
import { enter } from "../conversations/events.js";
import { addRecall, appendWitness } from "../conversations/witness.js";
import { searchMemories } from "../search/search.js";
import { toHit } from "./views.js";

type Found = FullMemory & { outdated?: boolean };
export type Audience = Pick<ConversationRef, "scope" | "owner" | "readable">;

const RIVALS_SHOWN = 3;
const newestFirst = (a: FullMemory, b: FullMemory): number => b.at - a.at || b.id - a.id;

/** Where a newer value could not hide an older one, finding either returns both, with the older marked. */
async function withRivals(reader: Reader, matches: FullMemory[], condition: Query): Promise<Found[]> {
  const keyDigests = matches.flatMap(({ key_digest }) => key_digest ?? []);
  if (keyDigests.length === 0) return matches;
  const rivals = (await readRivals(reader, keyDigests, condition)).sort(newestFirst);
  const shown = new Map<string, Found>();
  for (const match of matches) {
    const newest = rivals.filter(({ key_digest }) => key_digest === match.key_digest).slice(0, RIVALS_SHOWN);
    [...newest, match].sort(newestFirst).forEach((value, place) => {
      const identity = `${value.key_digest}${value.digest}`;
      if (!shown.has(identity)) shown.set(identity, { ...value, outdated: place > 0 });
    });
  }
  return [...shown.values()];
}

function withinBudget(found: Found[], budget = Infinity): Found[] {
  let left = budget;
  return found.filter(({ content }) => {
    const length = content?.length ?? 0;
    if (length > left) return false;
    left -= length;
    return true;
  });
}

export const conditionFor = ({ readable, owner, scope }: Audience, options: RecallOptions): Query =>
  allOf(hasKey(options), recallable(readable, owner, options.quotesOnlyElsewhere ? scope : undefined));

/** These memories, in order, as far as they are live and this audience may read them. */
export async function admit(
  reader: Reader,
  audience: Audience,
  ids: readonly number[],
  options: RecallOptions,
): Promise<Found[]> {
  const condition = conditionFor(audience, options);
  return withinBudget(await withRivals(reader, await readMemories(reader, ids, condition), condition), options.budget);
}

/** Our own search, best first. */
export async function searchIds(
  reader: Reader,
  audience: Audience,
  query: string,
  options: RecallOptions,
): Promise<number[]> {
  const { limit = DEFAULT_HITS } = options;
  const partitions = readablePartitions(audience.readable, audience.owner);
  const condition = conditionFor(audience, options);
  const byKey = hasKey(options) !== undefined;
  if (byKey && query.trim() === "") return listKeyed(reader, partitions, condition, limit);
  return (await searchMemories(reader, { query, partitions, condition, limit, distinct: !byKey })).map(({ id }) => id);
}

async function find(reader: Reader, audience: Audience, query: string, options: RecallOptions): Promise<Found[]> {
  return admit(reader, audience, await searchIds(reader, audience, query, options), options);
}

function stillLive(reader: Reader, found: Found[]): Promise<FullMemory[]> {
  const ids = found.map(({ id }) => id);
  return readMemories(reader, ids, IS_LIVE);
}

/** Searches outside the lock, then witnesses the hits under it, dropping any that an incident has reached meanwhile. */
export async function witnessFound(
  store: Store,
  chat: ConversationRef,
  search: () => Promise<Found[]>,
): Promise<Hit[]> {
  const { epoch } = await store.rules();
  const found = await search();
  if (found.length === 0) return [];
  return store.commit({
    conversations: chat.involved,
    async run(tx) {
      const live = tx.head.epoch === epoch ? found : await stillLive(tx, found);
      const kept = found.filter(({ id }) => live.some((each) => each.id === id));
      if (kept.length === 0) return [];
      const recalled = kept.map((memory) => ({ ...memory, revokedBy: NOT_REVOKED }));
      addRecall(tx, chat, enter(tx, chat), recalled, 0);
      appendWitness(tx, chat);
      return kept.map(toHit);
    },
  });
}

export function recall(
  session: Session,
  { conversation, query, ...options }: Request<"conversation.recall">,
): Promise<Hit[]> {
  const chat = conversationRef(session, conversation);
  return witnessFound(session.store, chat, () => find(session.store.reader, chat, query, options));
}

export const audienceOf = (session: Session, view: Viewpoint): Audience => ({
  scope: view.scope,
  readable: readableScopes(session, view),
  owner: ownerOf(session.store, view.user),
});

/** What an agent there would get. It writes nothing. */
export async function peek(session: Session, request: Request<"memories.recall">): Promise<Hit[]> {
  return (await find(session.store.reader, audienceOf(session, request), request.query, request)).map(toHit);
}
