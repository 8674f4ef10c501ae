import type { UserMemory, UserQuote } from "../../api/users.js";
import { type Citation, parseCitations } from "../../core/citations.js";
import { isoTimeOrNull } from "../../core/time.js";
import type { Reader } from "../../store/database.js";
import { type FullMemory, readMemories } from "../../store/queries/memories.js";
import type { QueueClock } from "../../store/queries/queue.js";
import { readMessages, type UserRef, waitsForUser } from "../../store/queries/users.js";
import type { Store } from "../../store/store.js";
import { onlyAsRecorded } from "../integrity/hits.js";
import { asShown } from "../memories/shown.js";
import { withUnverifiedSources } from "../memories/unverified.js";
import { toHit } from "../memories/views.js";

/** A fact that is said every day must not make a page grow for ever. */
const QUOTES_SHOWN = 20;

function citationsOf({ origin, event, content, evidence }: FullMemory): Citation[] {
  if (origin === "USER") return [{ message: event as number, quote: content ?? "" }];
  return parseCitations(evidence);
}

/** A fact may also cite the reply that the user answered, which could repeat a tool's text, and is left out. */
async function quoteReader(
  reader: Reader,
  user: UserRef,
  memories: readonly FullMemory[],
): Promise<(memory: FullMemory) => UserQuote[]> {
  const cited = new Set(memories.flatMap(citationsOf).map(({ message }) => message));
  const messages = new Map((await readMessages(reader, user, [...cited])).map((message) => [message.id, message]));
  return (memory) =>
    citationsOf(memory).flatMap(({ message: id, quote }) => {
      const message = messages.get(id);
      return message ? { text: quote, at: isoTimeOrNull(message.at), conversation: message.conversation } : [];
    });
}

const onceEach = (quotes: UserQuote[]): UserQuote[] => [
  ...new Map(quotes.map((quote) => [JSON.stringify(quote), quote])).values(),
];

/** The first memory of each group as a model would be given it, with the quotes of the whole group. */
export async function viewGroups(
  store: Store,
  user: UserRef,
  clock: QueueClock,
  groups: readonly (readonly number[])[],
): Promise<UserMemory[]> {
  const { reader } = store;
  const ids = groups.flatMap((group) => group.slice(0, QUOTES_SHOWN));
  const sound = await onlyAsRecorded(reader, await readMemories(reader, ids), store.onError);
  const rules = await store.rules();
  const kept = sound.filter(({ erased }) => erased === 0);
  const memories = await withUnverifiedSources(reader, rules.policy, await asShown(reader, rules, kept));
  const held = memories
    .filter(({ status }) => status === "quarantined" || status === "provisional")
    .map(({ id }) => id);
  const waiting = new Set((await readMemories(reader, held, waitsForUser(clock))).map(({ id }) => id));
  const quotesOf = await quoteReader(reader, user, memories);
  const byId = new Map(memories.map((memory) => [memory.id, memory]));
  return groups.flatMap((group) => {
    const members = group.flatMap((id) => byId.get(id) ?? []);
    const [first] = members;
    if (!first) return [];
    return {
      ...toHit(first),
      status: first.status,
      shared: first.owner === "",
      confirmable: first.status === "forgotten" || waiting.has(first.id),
      quotes: onceEach(members.flatMap(quotesOf)).slice(0, QUOTES_SHOWN),
    };
  });
}
