import type { Attribution } from "../../core/attribution.js";
import { repeatKey } from "../../core/context.js";
import { isSameKey } from "../../core/keys.js";
import { Phrase } from "../../core/text/phrases.js";
import { NOTE } from "../../core/vocabulary.js";
import { type FullMemory, IS_LIVE, readMemories, readValues } from "../../store/queries/memories.js";
import { readQuotesWithDigest } from "../../store/queries/quotes.js";
import { readDeclined } from "../../store/queries/users.js";
import type { MemoryRow } from "../../store/tables.js";
import { mayRead } from "../conversations/witness.js";
import { earlierWrite, echoOf, type Text, type WriteContext } from "./writes.js";

/** Whether a write gives an expiry, metadata or a standing that the equal memory does not have. */
const addsTo = (memory: FullMemory, { expires, metadata, standing }: Text): boolean =>
  (expires !== undefined && expires !== memory.expires) ||
  (metadata !== undefined && metadata !== memory.metadata) ||
  (standing === true && memory.standing !== 1);

/** What someone has withdrawn must not come back just because it is sent with another expiry or other metadata. */
const isOpenToChange = ({ status, hold }: FullMemory): boolean =>
  status === "live" || status === "expired" || (status === "quarantined" && hold === "pending");

export const differsFrom = (memory: FullMemory, text: Text): boolean => isOpenToChange(memory) && addsTo(memory, text);

const isWrittenAnew = (memory: FullMemory, text: Text): boolean =>
  memory.status === "expired" || differsFrom(memory, text);

const read = async ({ tx }: WriteContext, id: number | undefined): Promise<FullMemory | undefined> =>
  id === undefined ? undefined : (await readMemories(tx, [id]))[0];

const currentValue = async ({ tx }: WriteContext, { key_digest }: MemoryRow): Promise<FullMemory | undefined> =>
  key_digest === null ? undefined : (await readValues(tx, key_digest, IS_LIVE, 1))[0];

/** Whether the conversation wrote or recalled this value, or has been told anything since it was written. */
const mayKnowBetter = ({ row, context }: WriteContext, current: FullMemory): boolean =>
  current.conv === row.id ||
  context.recalledIds.has(current.id) ||
  (context.sources.findLast(({ quotable }) => quotable)?.id ?? 0) > current.id;

/** Saying a recalled memory again is a write if it gives a key a value that the key does not have. */
async function isEcho(writing: WriteContext, recalled: FullMemory, row: MemoryRow, { key }: Text): Promise<boolean> {
  // An outside store may have handed back the id of a memory that this conversation may not read.
  if (!mayRead(writing.chat, recalled)) return false;
  if (row.key_digest === null || recalled.status === "revoked" || recalled.status === "erased") return true;
  const current = await currentValue(writing, row);
  // Under another authority or owner, a copy would outlive the value that it was made from.
  if (recalled.key_digest !== row.key_digest) return !current && isSameKey(recalled.key, key);
  return current !== undefined && (current.id === recalled.id || !mayKnowBetter(writing, current));
}

/** Two facts in one sentence are quotes with one content. Each needs its own record, to be withdrawn by itself. */
async function equalWrite(writing: WriteContext, row: MemoryRow, text: Text): Promise<FullMemory | undefined> {
  const holdsWords = ({ excerpt }: FullMemory): boolean =>
    excerpt === null || new Phrase(excerpt).find(new Phrase(text.excerpt)).length > 0;
  const last = await read(writing, earlierWrite(writing, row));
  if (!last || holdsWords(last)) return last;
  const others = await readQuotesWithDigest(writing.tx, row.quote_or_turn, row.digest as string);
  return others.findLast((other) => repeatKey(other) === repeatKey(row) && holdsWords(other));
}

/** A user who has rejected a note is not asked again when another conversation reads the same page. */
async function declinedEqual(writing: WriteContext, row: MemoryRow): Promise<FullMemory | undefined> {
  const wouldAskUser =
    row.hold === "pending" && row.rule === "untrusted-basis" && row.authority === NOTE && row.owner !== "";
  return wouldAskUser ? read(writing, await readDeclined(writing.tx, row)) : undefined;
}

/** The stored memory that a write only repeats. */
export async function repeatedBy(
  writing: WriteContext,
  attribution: Attribution,
  row: MemoryRow,
  text: Text,
): Promise<FullMemory | undefined> {
  const recalled = await read(writing, echoOf(writing, attribution, row));
  if (recalled && !isWrittenAnew(recalled, text) && (await isEcho(writing, recalled, row, text))) return recalled;
  const existing = (await declinedEqual(writing, row)) ?? (await equalWrite(writing, row, text));
  if (!existing || isWrittenAnew(existing, text)) return undefined;
  // Without a key, a new write of what a fact has replaced would stand beside that fact.
  if (existing.status === "superseded" && existing.key_digest !== null) return undefined;
  if (existing.status !== "live") return existing;
  // A newer value from an untrusted context hides nothing, but it comes first until this one is written again.
  const current = await currentValue(writing, row);
  return current && current.id !== existing.id && current.at <= row.at ? undefined : existing;
}
