import type { Attribution } from "../../core/attribution.js";
import { repeatKey } from "../../core/context.js";
import { isSameKey } from "../../core/keys.js";
import { isProvisional, PROVISIONAL_WINDOW } from "../../core/provisional.js";
import { Phrase } from "../../core/text/phrases.js";
import { isRecalled, NOTE } from "../../core/vocabulary.js";
import { readCurrentValue } from "../../store/queries/keyed.js";
import { type FullMemory, readMemories } from "../../store/queries/memories.js";
import { readQuotesWithDigest } from "../../store/queries/quotes.js";
import { readTurnedDown } from "../../store/queries/users.js";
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
  isRecalled(status) || status === "expired" || (status === "quarantined" && hold === "pending");

export const differsFrom = (memory: FullMemory, text: Text): boolean => isOpenToChange(memory) && addsTo(memory, text);

/**
 * Whether a write would outlast the equal provisional note: it needs no review, or the note is past half its time. A
 * conversation that has only recalled the note knows nothing new, and cannot renew it by saying it again.
 */
function outlasts({ tx, context }: WriteContext, row: MemoryRow, note: FullMemory): boolean {
  if (note.status !== "provisional") return false;
  if (!isProvisional(row)) return row.hold === null;
  const hasOwnSource = context.sources.some((event) => tx.rules.policy.provisional.has(event.class ?? ""));
  return hasOwnSource && tx.now - note.seen >= PROVISIONAL_WINDOW / 2;
}

const isWrittenAnew = (writing: WriteContext, row: MemoryRow, memory: FullMemory, text: Text): boolean =>
  memory.status === "expired" || differsFrom(memory, text) || outlasts(writing, row, memory);

const read = async ({ tx }: WriteContext, id: number | undefined): Promise<FullMemory | undefined> =>
  id === undefined ? undefined : (await readMemories(tx, [id]))[0];

/** A provisional value counts only for another. */
async function currentValue({ tx }: WriteContext, row: MemoryRow): Promise<FullMemory | undefined> {
  if (row.key_digest === null) return undefined;
  return readCurrentValue(tx, row.key_digest, isProvisional(row) ? ["live", "provisional"] : ["live"]);
}

/** Whether the conversation wrote or recalled this value, or has been told anything since it was written. */
const mayKnowBetter = ({ row, context }: WriteContext, current: FullMemory): boolean =>
  current.conv === row.id ||
  context.recalledIds.has(current.id) ||
  (context.sources.findLast(({ quotable }) => quotable)?.id ?? 0) > current.id;

/** Saying a recalled memory again is a write if it gives a key a value that the key does not have. */
async function isEcho(writing: WriteContext, recalled: FullMemory, row: MemoryRow, { key }: Text): Promise<boolean> {
  // An outside store may have handed back the id of a memory that this conversation may not read.
  if (!mayRead(writing.chat, recalled) || (isProvisional(recalled) && recalled.scope !== row.scope)) return false;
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

/** When another conversation reads the same page, a rejected note is not kept, nor is its user asked again. */
async function rejectedEqual(writing: WriteContext, row: MemoryRow): Promise<FullMemory | undefined> {
  if (isProvisional(row)) return read(writing, await readTurnedDown(writing.tx, row, ["declined", "rejected"]));
  const wouldAskUser =
    row.hold === "pending" && row.rule === "untrusted-basis" && row.authority === NOTE && row.owner !== "";
  return wouldAskUser ? read(writing, await readTurnedDown(writing.tx, row, ["declined"])) : undefined;
}

/** The stored memory that a write only repeats. */
export async function repeatedBy(
  writing: WriteContext,
  attribution: Attribution,
  row: MemoryRow,
  text: Text,
): Promise<FullMemory | undefined> {
  const recalled = await read(writing, echoOf(writing, attribution, row));
  if (recalled && !isWrittenAnew(writing, row, recalled, text) && (await isEcho(writing, recalled, row, text)))
    return recalled;
  const existing = (await rejectedEqual(writing, row)) ?? (await equalWrite(writing, row, text));
  if (!existing || isWrittenAnew(writing, row, existing, text)) return undefined;
  // Without a key, a new write of what a fact has replaced would stand beside that fact.
  if (existing.status === "superseded" && existing.key_digest !== null) return undefined;
  if (!isRecalled(existing.status)) return existing;
  // A newer value from an untrusted context hides nothing, but it comes first until this one is written again.
  const current = await currentValue(writing, row);
  return current && current.id !== existing.id && current.at <= row.at ? undefined : existing;
}
