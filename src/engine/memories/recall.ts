import type { Request } from "../../api/calls.js";
import type { ChatRecallOptions, Hit, RecallOptions, Viewpoint } from "../../api/memories.js";
import { DEFAULT_HITS } from "../../api/mirrors.js";
import { groupBy } from "../../core/groups.js";
import { type Mark, NOT_REVOKED } from "../../core/lineage.js";
import { fold } from "../../core/text/fold.js";
import type { Reader } from "../../store/database.js";
import { hasKey, listKeyed } from "../../store/queries/keyed.js";
import {
  type FullMemory,
  IS_LIVE,
  readableBy,
  readablePartitions,
  readMemories,
} from "../../store/queries/memories.js";
import { hasMetadata } from "../../store/queries/metadata.js";
import type { Rules } from "../../store/queries/rules.js";
import { readNewestValues } from "../../store/queries/successors.js";
import type { Session } from "../../store/session.js";
import { allOf, type Query } from "../../store/sql.js";
import type { Store } from "../../store/store.js";
import type { Transaction } from "../../store/transaction.js";
import { type ConversationRef, conversationRef, ownerOf, readableScopes } from "../conversations/conversation-ref.js";
import { enter } from "../conversations/events.js";
import { addRecall, appendWitness } from "../conversations/witness.js";
import { onlyAsRecorded } from "../integrity/hits.js";
import { searchMemories } from "../search/search.js";
import { blockNeeds } from "./block.js";
import { recallCandidates } from "./recall-candidates.js";
import { asShown } from "./shown.js";
import { toHit } from "./views.js";

type Found = FullMemory & { outdated?: boolean };
export type Audience = Pick<ConversationRef, "scope" | "owner" | "readable">;

const RIVALS_SHOWN = 3;
const newestFirst = (a: FullMemory, b: FullMemory): number => b.at - a.at || b.id - a.id;

/**
 * Where a newer value could not hide an older one, finding either returns both. The older is marked only if a trusted
 * context chose the key of the newer, or a steered model could discredit any fact by filing something under its key.
 */
function withRivals(matches: FullMemory[], memories: FullMemory[]): Found[] {
  const byKey = groupBy(memories.toSorted(newestFirst), ({ key_digest }) => key_digest);
  const shown = new Map<string | number, Found>();
  for (const match of matches) {
    const newest = match.key_digest === null ? [] : (byKey.get(match.key_digest) ?? []).slice(0, RIVALS_SHOWN);
    let outdated = false;
    for (const value of [...newest, match]) {
      const identity = value.key_digest === null ? value.id : `${value.key_digest}${fold(value.content ?? "")}`;
      if (!shown.has(identity)) shown.set(identity, { ...value, outdated });
      outdated ||= value.key_is_trusted === 1;
    }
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

const inReach = ({ readable, owner, scope }: Audience, options: RecallOptions): Query =>
  allOf(
    readableBy(readable, owner, options.quotesOnlyElsewhere ? scope : undefined),
    hasKey(options),
    hasMetadata(options.where),
  );

export const conditionFor = (audience: Audience, options: RecallOptions): Query =>
  allOf(inReach(audience, options), IS_LIVE);

/** These memories as a model may be shown them, as far as they meet the condition and agree with the ledger. */
export async function readShown(
  store: Store,
  reader: Reader,
  rules: Rules,
  ids: readonly number[],
  condition: Query,
): Promise<FullMemory[]> {
  const memories = await onlyAsRecorded(reader, await readMemories(reader, ids, condition), store.onError);
  return asShown(reader, rules, memories);
}

/** These memories, in order, as far as they are live and this audience may read them. */
export async function admit(
  store: Store,
  rules: Rules,
  audience: Audience,
  ids: readonly number[],
  options: RecallOptions,
): Promise<Found[]> {
  const read = (wanted: readonly number[]): Promise<FullMemory[]> =>
    readShown(store, store.reader, rules, wanted, conditionFor(audience, options));
  const matches = await read(ids);
  const keyed = new Map(matches.flatMap(({ key_digest, id }) => (key_digest === null ? [] : [[key_digest, id]])));
  const newest = await readNewestValues(store.reader, [...keyed.values()], inReach(audience, options), RIVALS_SHOWN);
  const rivals = await read([...newest.values()].flat().filter((id) => !ids.includes(id)));
  return withinBudget(withRivals(matches, [...matches, ...rivals]), options.budget);
}

/** Our own search, best first. */
export async function searchIds(
  store: Store,
  rules: Rules,
  audience: Audience,
  query: string,
  options: RecallOptions,
): Promise<number[]> {
  const { limit = DEFAULT_HITS } = options;
  const partitions = readablePartitions(audience.readable, audience.owner);
  const { reader } = store;
  const byKey = hasKey(options) !== undefined;
  if (byKey && query.trim() === "") return listKeyed(reader, partitions, inReach(audience, options), limit);
  const condition = recallCandidates(store, rules, inReach(audience, options));
  return (await searchMemories(reader, { query, partitions, condition, limit, distinct: !byKey })).map(({ id }) => id);
}

async function find(
  store: Store,
  rules: Rules,
  audience: Audience,
  query: string,
  options: RecallOptions,
): Promise<Found[]> {
  return admit(store, rules, audience, await searchIds(store, rules, audience, query, options), options);
}

/** An incident or an erasure may have withdrawn a hit, or some of its words. */
async function readAgain(store: Store, tx: Transaction, found: Found[]): Promise<Found[]> {
  const outdated = new Map(found.map((memory) => [memory.id, memory.outdated]));
  const live = await readShown(store, tx, tx.rules, [...outdated.keys()], IS_LIVE);
  return live.map((memory) => ({ ...memory, outdated: outdated.get(memory.id) }));
}

/** A turn's block holds only what is new to the request. What is due whatever the query has a budget of its own. */
async function asBlock(
  store: Store,
  rules: Rules,
  audience: Audience,
  options: ChatRecallOptions,
  found: Found[],
): Promise<Found[]> {
  if (!options.block) return found;
  const reach = { quotesOnlyElsewhere: options.quotesOnlyElsewhere };
  const { due, isNew } = await blockNeeds(store.reader, options.block.shown, inReach(audience, reach));
  const fresh = found.filter(isNew);
  const added = due.length === 0 ? [] : (await admit(store, rules, audience, due, reach)).filter(isNew);
  return [...withinBudget(added, options.budget), ...fresh];
}

/** Searches outside the lock, then witnesses the hits under it, dropping any that an incident has reached meanwhile. */
export async function witnessFound(
  store: Store,
  chat: ConversationRef,
  options: ChatRecallOptions,
  search: (rules: Rules) => Promise<Found[]>,
): Promise<Hit[]> {
  const rules = await store.rules();
  const found = await asBlock(store, rules, chat, options, await search(rules));
  if (found.length === 0) return [];
  return store.commit({
    conversations: chat.involved,
    async run(tx) {
      const kept = tx.head.epoch === rules.epoch ? found : await readAgain(store, tx, found);
      if (kept.length === 0) return [];
      const recalled = kept.map((memory) => ({ ...memory, revokedBy: NOT_REVOKED }));
      const turn = options.block?.turn;
      const marks = kept.flatMap(({ id, outdated }): Mark[] => (turn && outdated ? [`outdated:${id}`] : []));
      addRecall(tx, chat, enter(tx, chat), recalled, 0, { kind: "recall", agent: chat.agent, marks }, turn);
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
  return witnessFound(session.store, chat, options, (rules) => find(session.store, rules, chat, query, options));
}

export const audienceOf = (session: Session, view: Viewpoint): Audience => ({
  scope: view.scope,
  readable: readableScopes(session, view),
  owner: ownerOf(session.store, view.user),
});

/** What an agent there would get. It writes nothing. */
export async function peek(session: Session, request: Request<"memories.recall">): Promise<Hit[]> {
  const { store } = session;
  return (await find(store, await store.rules(), audienceOf(session, request), request.query, request)).map(toHit);
}
