import type { WhyQuestion } from "../../api/memories.js";
import { holdsWord, soughtWords } from "../../core/bm25.js";
import { CustodyError } from "../../core/errors.js";
import { requireId } from "../../core/ids.js";
import { fold } from "../../core/text/fold.js";
import { safeText } from "../../core/text/safe-text.js";
import type { Entry } from "../../ledger/entries.js";
import { readHead } from "../../store/database.js";
import { listMemoryIds } from "../../store/queries/listing.js";
import { type FullMemory, readMemories } from "../../store/queries/memories.js";
import { findRefusals, type RefusalFilter } from "../../store/queries/refusals.js";
import { readEntries } from "../../store/queries/tree.js";
import { allOf, equals, type Query, sql } from "../../store/sql.js";
import type { Store } from "../../store/store.js";
import { textDigest } from "../memories/writes.js";
import { searchMemories } from "../search/search.js";

export interface Audience extends Pick<RefusalFilter, "scopes" | "own"> {
  partitions: Query;
  /** Whether a memory that only has some of the text counts. For a model that would be a way to read refused text. */
  partialMatches: boolean;
}

interface Search {
  store: Store;
  audience: Audience;
  limit: number;
}

const SEARCHED = 200;
const ENDINGS = [".", "!", "?", "。"];

/** Only a digest of a denied text is kept, so each way in which its sentence may have ended is tried. */
function digestsOf(store: Store, text: string): string[] {
  const folded = fold(safeText(text));
  const bare = ENDINGS.includes(folded.slice(-1)) ? folded.slice(0, -1) : folded;
  return ["", ...ENDINGS].map((ending) => textDigest(store, bare + ending));
}

/** Those that are the text or hold it. If there are none, and no denial either, those that have each of its words. */
async function memoriesWith(
  { store, audience, limit }: Search,
  text: string,
  source: string | undefined,
  wasDenied: boolean,
): Promise<FullMemory[]> {
  const { partitions, partialMatches } = audience;
  const query = safeText(text);
  const condition = allOf(equals(sql`m.source`, source));
  const matches = await searchMemories(store.reader, { query, partitions, condition, limit: SEARCHED });
  const memories = await readMemories(
    store.reader,
    matches.map(({ id }) => id),
    partitions,
  );
  const digests: (string | null)[] = digestsOf(store, text);
  const exact = memories.filter(
    ({ digest, excerpt_digest }) => digests.includes(digest) || digests.includes(excerpt_digest),
  );
  if (!partialMatches) return exact.slice(0, limit);

  const folded = fold(query);
  const holding = memories.filter(({ content }) => fold(content ?? "").includes(folded));
  if (wasDenied || exact.length + holding.length > 0) return [...new Set([...exact, ...holding])].slice(0, limit);
  const words = soughtWords(query);
  const complete = matches.filter(({ terms }) => words.every((word) => holdsWord(terms, word))).map(({ id }) => id);
  return memories.filter(({ id }) => complete.includes(id)).slice(0, limit);
}

async function idsFor(
  { store: { reader }, audience, limit }: Search,
  { id, source, entry }: WhyQuestion,
): Promise<number[]> {
  if (id !== undefined) return [requireId(id, "mem", "evt", "plan")];
  if (entry === undefined)
    return listMemoryIds(reader, { scopes: audience.scopes, source, also: audience.partitions }, undefined, limit);
  // A reader of the past sees whole packs of entries, and the last may reach beyond its time.
  if (entry >= (await readHead(reader)).size) return [];
  const found = (await readEntries(reader, [entry])).get(entry);
  return found?.decision?.repeats ? [found.decision.repeats] : (found?.nodes ?? []).map((node) => node.id);
}

/** The memories and the denials that a question is about. */
export async function lookUp(
  store: Store,
  question: WhyQuestion,
  audience: Audience,
  limit: number,
): Promise<[FullMemory[], Entry[]]> {
  const { id, text, source, entry } = question;
  if ([id, text ?? source, entry].filter((given) => given !== undefined).length !== 1)
    throw new CustodyError("invalid-input", "why: give an id, or an entry, or else a text, a source or both.");
  const search = { store, audience, limit };
  const digests = text === undefined ? undefined : digestsOf(store, text);
  const denied =
    id === undefined ? await findRefusals(store.reader, { ...audience, digests, source, entry }, limit) : [];
  const entries = await readEntries(store.reader, denied);
  const memories =
    text === undefined
      ? await readMemories(store.reader, await idsFor(search, question), audience.partitions)
      : await memoriesWith(search, text, source, denied.length > 0);
  return [memories, denied.map((index) => entries.get(index) as Entry)];
}
