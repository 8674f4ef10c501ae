import type { Request } from "../../api/calls.js";
import type { Hit } from "../../api/memories.js";
import { DEFAULT_HITS } from "../../api/mirrors.js";
import { idNumber } from "../../core/ids.js";
import { isProvisional } from "../../core/provisional.js";
import { fold } from "../../core/text/fold.js";
import type { Reader } from "../../store/database.js";
import { hasKey } from "../../store/queries/keyed.js";
import { readablePartitions, readMemories } from "../../store/queries/memories.js";
import { readReadable } from "../../store/queries/outbox.js";
import type { Rules } from "../../store/queries/rules.js";
import type { Session } from "../../store/session.js";
import { conversationRef } from "../conversations/conversation-ref.js";
import { withinBudget } from "../memories/budget.js";
import {
  type Audience,
  admit,
  audienceOf,
  conditionFor,
  type Recall,
  recallOf,
  search,
  witnessFound,
} from "../memories/recall.js";
import { asShown } from "../memories/shown.js";
import { toHit } from "../memories/views.js";
import { identityOf } from "../search/candidates.js";
import { foundBy } from "../search/recall-search.js";

type Searched = Recall & Pick<Request<"mirrors.recall">, "found">;

const numbered = (hits: Searched["found"][number]): number[] => hits.flatMap((id) => idNumber(id, "mem") ?? []);

/** Our own search and each mirror's take turns, ours first, so a memory that has not gone out yet keeps its place. */
async function merged(session: Session, rules: Rules, audience: Audience, request: Searched): ReturnType<typeof admit> {
  const { store } = session;
  const { found, limit = DEFAULT_HITS } = request;
  const own = new Map((await search(session, rules, audience, request)).map((each) => [each.id, each]));
  const lists = [[...own.keys()], ...found.map(numbered)];
  const live = await readMemories(store.reader, [...new Set(lists.flat())], conditionFor(audience, request));
  const allowed = await asShown(store.reader, rules, live);
  const byKey = hasKey(request) !== undefined;
  const identities = new Map(
    allowed.map(({ id, fact, content }) => [id, byKey ? id : identityOf({ fact, digest: fold(content ?? "") })]),
  );
  const provisional = new Set(allowed.filter(isProvisional).map(({ id }) => id));
  const turns = lists
    .flatMap((list) => list.filter((id) => identities.has(id)).map((id, place) => ({ id, place })))
    .sort((a, b) => Number(provisional.has(a.id)) - Number(provisional.has(b.id)) || a.place - b.place);
  // Of equal texts, our own search has picked the one with an authority.
  const ours = new Map(lists[0]?.filter((id) => !provisional.has(id)).map((id) => [identities.get(id), id]));
  const chosen = new Map<unknown, number>();
  for (const { id } of turns) {
    const identity = identities.get(id);
    if (!chosen.has(identity)) chosen.set(identity, ours.get(identity) ?? id);
  }
  const ranked = [...chosen.values()].slice(0, limit).map((id) => own.get(id) ?? foundBy(id, "mirror"));
  return admit(store, rules, audience, ranked, request);
}

/** Hits with no id that this audience may read. One that is merely no longer live is known, and is not among them. */
async function countUnresolved(reader: Reader, audience: Audience, found: Searched["found"]): Promise<number> {
  const hits = found.flat();
  const known = new Set(
    await readReadable(reader, numbered(hits), readablePartitions(audience.readable, audience.owner)),
  );
  return hits.filter((id) => !known.has(idNumber(id, "mem") ?? 0)).length;
}

export async function recallWithMirrors(session: Session, request: Request<"mirrors.recall">): Promise<Hit[]> {
  const { store } = session;
  const chat = conversationRef(session, request.conversation);
  const wanted = recallOf(store, request);
  const unresolved = await countUnresolved(store.reader, chat, request.found);
  // They are counted, but never shown, so they add nothing to the conversation's basis.
  if (unresolved > 0) await store.commit({ run: (tx) => tx.count(chat.scope, "unresolved", "recall", "", unresolved) });
  return witnessFound(store, chat, wanted, (rules) => merged(session, rules, chat, wanted));
}

export async function peekWithMirrors(session: Session, request: Request<"mirrors.peek">): Promise<Hit[]> {
  const { store } = session;
  const wanted = recallOf(store, request);
  const found = await merged(session, await store.rules(), audienceOf(session, request), wanted);
  return withinBudget(found, wanted.query, wanted.budget).map(toHit);
}
