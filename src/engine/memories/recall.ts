import type { Request } from "../../api/calls.js";
import type { ChatRecallOptions, Hit, RecallOptions, Viewpoint } from "../../api/memories.js";
import { DEFAULT_HITS } from "../../api/mirrors.js";
import { classesOf } from "../../core/basis.js";
import { CustodyError } from "../../core/errors.js";
import { untrustedIn } from "../../core/gate.js";
import { groupBy } from "../../core/groups.js";
import { idSet } from "../../core/id-set.js";
import { type Mark, NOT_REVOKED } from "../../core/lineage.js";
import { isProvisional, provisionalApart } from "../../core/provisional.js";
import { fold } from "../../core/text/fold.js";
import type { Period } from "../../core/text/period.js";
import { isoTime, parseTime } from "../../core/time.js";
import type { Status } from "../../core/vocabulary.js";
import type { Reader } from "../../store/database.js";
import { hasKey, listKeyed } from "../../store/queries/keyed.js";
import {
  type FullMemory,
  IS_NOT_PROVISIONAL,
  IS_PROVISIONAL,
  readableBy,
  readablePartitions,
  readMemories,
  STATUS,
} from "../../store/queries/memories.js";
import { hasMetadata } from "../../store/queries/metadata.js";
import { readProvisionalIds } from "../../store/queries/provisional.js";
import type { Rules } from "../../store/queries/rules.js";
import { writtenIn } from "../../store/queries/search.js";
import { readNewestValues } from "../../store/queries/successors.js";
import type { Session } from "../../store/session.js";
import { allOf, anyOf, type Query, sql } from "../../store/sql.js";
import type { Store } from "../../store/store.js";
import type { Transaction } from "../../store/transaction.js";
import { type ConversationRef, conversationRef, ownerOf, readableScopes } from "../conversations/conversation-ref.js";
import { enter } from "../conversations/events.js";
import { addRecall, appendWitness } from "../conversations/witness.js";
import { onlyAsRecorded } from "../integrity/hits.js";
import { foundBy, type Ranked, searchForRecall } from "../search/recall-search.js";
import { blockNeeds } from "./block.js";
import { withinBudget } from "./budget.js";
import { recallCandidates } from "./recall-candidates.js";
import { withoutRestatedQuotes } from "./restated.js";
import { asShown } from "./shown.js";
import { withUnverifiedSources } from "./unverified.js";
import { type Found, toHit } from "./views.js";

export type Audience = Pick<ConversationRef, "scope" | "owner" | "readable">;

const RIVALS_SHOWN = 3;
const newestFirst = (a: FullMemory, b: FullMemory): number => b.at - a.at || b.id - a.id;

/**
 * Where a newer value could not hide an older one, finding either returns both. The older is marked only if a trusted
 * context chose the key of the newer, or a steered model could discredit any fact by filing something under its key.
 */
function withRivals(matches: Found[], memories: Found[]): Found[] {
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

/** The options with their times read, once, so that "3d" means the same in every query of a recall. */
export type Recall = Omit<RecallOptions, "since" | "until"> & Partial<Period> & { query: string };

export function recallOf<Options extends RecallOptions & { query: string }>(
  { clock }: Store,
  request: Options,
): Omit<Options, "since" | "until"> & Recall {
  const now = clock();
  const since = request.since === undefined ? undefined : parseTime(request.since, "since", now);
  const until = request.until === undefined ? undefined : parseTime(request.until, "until", now);
  if (since !== undefined && until !== undefined && until < since)
    throw new CustodyError("invalid-input", `until: ${isoTime(until)} is before since, ${isoTime(since)}. Swap them.`);
  return { ...request, since, until };
}

/** What the caller has narrowed the recall by, other than a key. */
function filterOf(recall: Recall): Query | undefined {
  const metadata = hasMetadata(recall.where);
  return recall.since === undefined && recall.until === undefined ? metadata : allOf(metadata, writtenIn(recall));
}

const inReach = ({ readable, owner, scope }: Audience, recall: Recall): Query =>
  allOf(
    readableBy(readable, owner, recall.quotesOnlyElsewhere ? scope : undefined),
    anyOf(IS_NOT_PROVISIONAL, recall.provisional !== false && sql`m.scope = ${scope}`),
    hasKey(recall),
    filterOf(recall),
  );

const statusesFor = ({ history }: Recall): Status[] =>
  history ? ["live", "provisional", "superseded", "expired"] : ["live", "provisional"];

export const conditionFor = (audience: Audience, recall: Recall): Query =>
  allOf(inReach(audience, recall), sql`${STATUS} IN ${statusesFor(recall)}`);

/** These memories as a model may be shown them, as far as they are wanted and agree with the ledger. */
export async function readShown(
  store: Store,
  reader: Reader,
  rules: Rules,
  ids: readonly number[],
  { condition, statuses }: { condition?: Query; statuses?: readonly Status[] },
): Promise<FullMemory[]> {
  // As a part of the condition, each status would be planned and worked out twice.
  const wanted = (await readMemories(reader, ids, condition)).filter(
    ({ status }) => statuses?.includes(status) ?? true,
  );
  const memories = await onlyAsRecorded(reader, wanted, store.onError);
  return withUnverifiedSources(reader, rules.policy, await asShown(reader, rules, memories));
}

/** These memories, in order, as far as this audience may recall them. Provisional notes come last. */
export async function admit(
  store: Store,
  rules: Rules,
  audience: Audience,
  ranked: readonly Ranked[],
  recall: Recall,
): Promise<Found[]> {
  const byId = new Map(ranked.map((each) => [each.id, each]));
  const wanted = { condition: inReach(audience, recall), statuses: statusesFor(recall) };
  const read = async (ids: readonly number[]): Promise<Found[]> => {
    const memories = await readShown(store, store.reader, rules, ids, wanted);
    return memories.map((memory) => ({ ...memory, ...(byId.get(memory.id) ?? foundBy(memory.id, "same-key")) }));
  };
  const withRivalsAmong = async (kind: Query, matches: Found[]): Promise<Found[]> => {
    const keyed = new Map(matches.flatMap(({ key_digest, id }) => (key_digest === null ? [] : [[key_digest, id]])));
    const reach = allOf(wanted.condition, kind);
    const newest = await readNewestValues(store.reader, [...keyed.values()], reach, RIVALS_SHOWN);
    const rivals = await read([...newest.values()].flat().filter((id) => !byId.has(id)));
    return withRivals(matches, [...matches, ...rivals]);
  };
  const [others, provisional] = provisionalApart(await read([...byId.keys()]));
  const first = withoutRestatedQuotes(await withRivalsAmong(IS_NOT_PROVISIONAL, others));
  if (provisional.length === 0) return first;
  // A note that only repeats another hit would taint its reader for nothing. By key, each key is an answer.
  const said = new Set(hasKey(recall) ? [] : first.map(({ content }) => fold(content ?? "")));
  const notes = await withRivalsAmong(IS_PROVISIONAL, provisional);
  return [...first, ...notes.filter(({ content }) => !said.has(fold(content ?? "")))];
}

/** Our own search, best first. */
export async function search(session: Session, rules: Rules, audience: Audience, recall: Recall): Promise<Ranked[]> {
  const { store } = session;
  const { query, limit = DEFAULT_HITS, history = false, explain = false } = recall;
  const partitions = readablePartitions(audience.readable, audience.owner);
  const reach = inReach(audience, recall);
  const byKey = hasKey(recall);
  if (byKey && query.trim() === "") {
    const newest = (kind: Query, limit: number): Promise<number[]> =>
      listKeyed(store.reader, partitions, { condition: allOf(reach, kind), statuses: statusesFor(recall), limit });
    const ids = await newest(IS_NOT_PROVISIONAL, limit);
    if (rules.mayHaveProvisional && ids.length < limit) ids.push(...(await newest(IS_PROVISIONAL, limit - ids.length)));
    return ids.map((id) => foundBy(id, "filter"));
  }
  return searchForRecall(session, {
    query,
    partitions,
    filter: filterOf(recall),
    readerFor: (more, isMatch) =>
      recallCandidates(store, rules, { condition: allOf(reach, more), history, limit, isMatch }),
    limit,
    distinct: !byKey,
    provisional: idSet(rules.mayHaveProvisional ? await readProvisionalIds(store.reader, partitions) : []),
    explain,
  });
}

async function find(session: Session, rules: Rules, audience: Audience, recall: Recall): Promise<Found[]> {
  return admit(session.store, rules, audience, await search(session, rules, audience, recall), recall);
}

/** An incident or an erasure may have withdrawn a hit, or some of its words. */
async function readAgain(store: Store, tx: Transaction, found: Found[], recall: Recall): Promise<Found[]> {
  const before = new Map(found.map((memory) => [memory.id, memory]));
  const kept = await readShown(store, tx, tx.rules, [...before.keys()], { statuses: statusesFor(recall) });
  return kept.map((memory) => ({ ...before.get(memory.id), ...memory }));
}

type ChatRecall = Recall & Pick<ChatRecallOptions, "block" | "automatic">;

/** What the model did not ask for must bring no untrusted class into its context. */
function withoutNewTaint(tx: Transaction, chat: ConversationRef, found: Found[]): Found[] {
  const held = classesOf(tx.conversation(chat.digest)?.context.basis ?? "");
  return found.filter(
    (memory) =>
      !isProvisional(memory) || untrustedIn(memory.basis, tx.rules.policy).every((each) => held.includes(each)),
  );
}

/** A turn's block holds only what is new to the request. What is due whatever the query has a budget of its own. */
async function asBlock(
  store: Store,
  rules: Rules,
  audience: Audience,
  recall: ChatRecall,
  found: Found[],
): Promise<Found[]> {
  const { block, query, budget, quotesOnlyElsewhere } = recall;
  if (!block) return withinBudget(found, query, budget);
  const reach = { query, quotesOnlyElsewhere };
  const { due, isNew } = await blockNeeds(store.reader, block.shown, inReach(audience, reach));
  const fresh = withinBudget(found, query, budget).filter(isNew);
  const added = due.length === 0 ? [] : (await admit(store, rules, audience, due, reach)).filter(isNew);
  return [...withinBudget(added, query, budget), ...fresh];
}

/** What it takes to show a block again as it was. */
const marksFor = ({ id, outdated, passage }: Found): Mark[] => [
  ...(outdated ? [`outdated:${id}` as const] : []),
  ...(passage ? [`passage:${id}:${passage[0]}:${passage[1]}` as const] : []),
];

/** Searches outside the lock, then witnesses the hits under it, dropping any that an incident has reached meanwhile. */
export async function witnessFound(
  store: Store,
  chat: ConversationRef,
  options: ChatRecall,
  find: (rules: Rules) => Promise<Found[]>,
): Promise<Hit[]> {
  const rules = await store.rules();
  const found = await asBlock(store, rules, chat, options, await find(rules));
  if (found.length === 0) return [];
  return store.commit({
    conversations: chat.involved,
    async run(tx) {
      const current = tx.head.epoch === rules.epoch ? found : await readAgain(store, tx, found, options);
      const kept = options.automatic || options.block ? withoutNewTaint(tx, chat, current) : current;
      if (kept.length === 0) return [];
      const recalled = kept.map((memory) => ({ ...memory, revokedBy: NOT_REVOKED }));
      const turn = options.block?.turn;
      const marks = turn ? kept.flatMap(marksFor) : [];
      addRecall(tx, chat, enter(tx, chat), recalled, 0, { kind: "recall", agent: chat.agent, marks }, turn);
      appendWitness(tx, chat);
      return kept.map(toHit);
    },
  });
}

export function recall(session: Session, { conversation, ...request }: Request<"conversation.recall">): Promise<Hit[]> {
  const chat = conversationRef(session, conversation);
  const wanted = recallOf(session.store, request);
  return witnessFound(session.store, chat, wanted, (rules) => find(session, rules, chat, wanted));
}

export const audienceOf = (session: Session, view: Viewpoint): Audience => ({
  scope: view.scope,
  readable: readableScopes(session, view),
  owner: ownerOf(session.store, view.user),
});

/** What an agent there would get. It writes nothing. */
export async function peek(session: Session, request: Request<"memories.recall">): Promise<Hit[]> {
  const { store } = session;
  const wanted = recallOf(store, request);
  const found = await find(session, await store.rules(), audienceOf(session, request), wanted);
  return withinBudget(found, wanted.query, wanted.budget).map(toHit);
}
