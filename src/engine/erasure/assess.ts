import { parseCitations } from "../../core/citations.js";
import { addToGroup } from "../../core/groups.js";
import { redactEvidence, redactQuote, resemblanceTo, type Words } from "../../core/redaction.js";
import { ERASURE } from "../../core/selector.js";
import type { Withdrawn } from "../../core/text/cut.js";
import { isQuote } from "../../core/vocabulary.js";
import type { Reader } from "../../store/database.js";
import { type Located, readIntact, readNamedConversations, readWrittenInView } from "../../store/queries/erasure.js";
import { readChildren, readConversations } from "../../store/queries/lineage.js";
import { type FullMemory, readMemories } from "../../store/queries/memories.js";
import { readRevokedBy } from "../../store/queries/revocations.js";
import { wordsOf } from "../memories/copies.js";
import { eventsQuotedBy } from "./facts.js";
import type { Redaction } from "./redact.js";
import { rootsOf, type Target } from "./target.js";

/** All that an erasure does. */
export interface Assessment {
  destroyed: Located[];
  /** The memories that it reaches and has destroyed, or that an earlier erasure did. */
  gone: number[];
  /** The records from which everything that derives is withdrawn for good. */
  cascade: number[];
  /** Those and their descendants, as far as no erasure has withdrawn them yet. */
  withdrawn: number[];
  /** The descendant memories that keep their text. A cascade revokes them. */
  survivors: Located[];
  redactions: Redaction[];
  /** The conversations that lose records, and those that lose their names too. */
  touched: number[];
  named: number[];
}

type Effects = Omit<Assessment, "named">;

const isMemory = ({ kind }: Located): boolean => kind === "memory";
const idsOf = (records: readonly { id: number }[]): number[] => records.map(({ id }) => id);

async function readReach(reader: Reader, { reach }: Target): Promise<{ reached: Located[]; intact: Located[] }> {
  const reached = [...reach.nodes].map(([id, { conv, kind }]) => ({ id, conv, kind }));
  const intact = new Set(await readIntact(reader, idsOf(reached)));
  return { reached, intact: reached.filter(({ id }) => intact.has(id)) };
}

async function notYetWithdrawn(reader: Reader, ids: readonly number[]): Promise<number[]> {
  const revokedBy = await readRevokedBy(reader, ids);
  return ids.filter((id) => !revokedBy.get(id)?.includes(ERASURE));
}

/** For a user, a scope or `deep`. */
async function assessCascade(reader: Reader, target: Target): Promise<Effects> {
  const { reach } = target;
  const { reached, intact } = await readReach(reader, target);
  const roots = rootsOf(reach);
  const rootConversations = new Set(roots.map((id) => reach.nodes.get(id)?.conv));
  const conversations = await readConversations(reader, [...new Set(reached.map(({ conv }) => conv))]);
  const owners = new Set(["", ...conversations.flatMap(({ id, owner }) => (rootConversations.has(id) ? owner : []))]);
  const touched = new Set(idsOf(conversations.filter(({ owner }) => target.cascade === "all" || owners.has(owner))));
  // A call's arguments and URL, and a quote's key and self-report, are the model's words, though lineage passes them by.
  const inView = await readWrittenInView(
    reader,
    reach.taints.filter(([conv]) => touched.has(conv)),
  );
  const beside = inView.filter(({ id }) => !reach.nodes.has(id));
  return {
    destroyed: [...intact.filter(({ conv }) => touched.has(conv)), ...beside.filter((each) => !isMemory(each))],
    gone: idsOf(reached.filter((each) => isMemory(each) && touched.has(each.conv))),
    cascade: roots,
    withdrawn: await notYetWithdrawn(reader, idsOf(reached)),
    survivors: intact.filter((each) => isMemory(each) && !touched.has(each.conv)),
    redactions: beside.filter(isMemory).map(({ id }) => ({ id, text: { key: null, report: null }, hold: false })),
    touched: [...touched],
  };
}

const mayBeRecalled = ({ hold }: FullMemory): boolean =>
  hold === null || ["approved", "confirmed", "observed", "provisional", "suspended"].includes(hold);

/** The erased words that each event holds: those quoted from it, and those of a memory that reads as one of its quotes. */
function erasedWordsByEvent(roots: FullMemory[], quotes: FullMemory[]): Map<number | null, (Words & Withdrawn)[]> {
  const eventsByContent = new Map<string | null, (number | null)[]>();
  for (const { digest, event } of quotes) addToGroup(eventsByContent, digest, event);
  const byEvent = new Map<number | null, (Words & Withdrawn)[]>();
  const compared = new Set<string>();
  for (const memory of roots.filter(({ erased }) => !erased)) {
    for (const { message, quote } of parseCitations(memory.evidence))
      addToGroup(byEvent, message, { content: quote, excerpt: quote, trusted: true });
    if (memory.evidence !== null) continue;
    const words = { ...wordsOf(memory), trusted: memory.key_is_trusted === 1 };
    const wording = `${memory.digest} ${memory.excerpt_digest} ${words.trusted}`;
    const alike = compared.has(wording) ? [] : (eventsByContent.get(memory.digest) ?? []);
    compared.add(wording);
    for (const event of new Set([memory.event, ...alike])) addToGroup(byEvent, event, words);
  }
  return byEvent;
}

/**
 * What becomes of the other quotes of the erased events: each loses the erased words, or goes if it has no others.
 * A learnt fact loses them from its evidence.
 */
async function assessQuotes(
  reader: Reader,
  { named }: Target,
  roots: ReadonlySet<number>,
): Promise<{ lost: number[]; redactions: Redaction[] }> {
  const children = (await readChildren(reader, [...roots])).filter(
    ([id, , kind]) => kind === "memory" && !roots.has(id),
  );
  const quotes = (await readMemories(reader, [...new Set(children.map(([id]) => id))])).filter(({ erased }) => !erased);
  const erasedFrom = erasedWordsByEvent(await readMemories(reader, [...roots]), quotes);
  const lost: number[] = [];
  const redactions: Redaction[] = [];
  for (const quote of quotes) {
    if (eventsQuotedBy(quote).some((event) => named.has(event))) {
      lost.push(quote.id);
      continue;
    }
    if (quote.evidence !== null) {
      const erasedWords = (message: number): string[] => (erasedFrom.get(message) ?? []).map(({ excerpt }) => excerpt);
      const evidence = JSON.stringify(redactEvidence(parseCitations(quote.evidence), erasedWords));
      if (evidence !== quote.evidence) redactions.push({ id: quote.id, text: { evidence }, hold: false });
    }
    if (!isQuote(quote.origin)) continue;
    const before = wordsOf(quote);
    const after = redactQuote(before, erasedFrom.get(quote.event) ?? []);
    if (!after) lost.push(quote.id);
    else if (after.content !== before.content || after.excerpt !== before.excerpt) {
      const { content, excerpt, doubtful } = after;
      const text = { content, excerpt: excerpt === content ? null : excerpt };
      redactions.push({ id: quote.id, text, hold: doubtful && mayBeRecalled(quote) });
    }
  }
  return { lost, redactions };
}

/** The survivors in own words that may say again what is erased. */
async function resembling(reader: Reader, erased: readonly number[], survivors: readonly number[]): Promise<number[]> {
  if (erased.length === 0 || survivors.length === 0) return [];
  const texts = (await readMemories(reader, erased)).map((memory) => wordsOf(memory).excerpt);
  const [byHalf, byAll] = [resemblanceTo(texts), resemblanceTo(texts, 1)];
  // A learnt fact rests on words of its own, and "likes tea" holds half of "likes jazz".
  const resembles = (memory: FullMemory): boolean =>
    (memory.evidence === null ? byHalf : byAll)(wordsOf(memory).content);
  const ownWords = (await readMemories(reader, survivors)).filter(({ origin }) => !isQuote(origin));
  return idsOf(ownWords.filter((memory) => mayBeRecalled(memory) && resembles(memory)));
}

function withHolds(redactions: readonly Redaction[], held: readonly number[]): Redaction[] {
  const byId = new Map(redactions.map((redaction) => [redaction.id, redaction]));
  for (const id of held) byId.set(id, { ...byId.get(id), id, hold: true });
  return [...byId.values()];
}

/** For a memory or a conversation, whose descendants stay. */
async function assessAlone(reader: Reader, target: Target): Promise<Effects> {
  const { reached, intact } = await readReach(reader, target);
  const roots = new Set(rootsOf(target.reach));
  const { lost, redactions } = target.filter ? { lost: [], redactions: [] } : await assessQuotes(reader, target, roots);
  for (const id of lost) roots.add(id);
  const destroyed = intact.filter(({ id }) => roots.has(id));
  const survivors = intact.filter((each) => isMemory(each) && !roots.has(each.id));
  const rewritten = new Set(idsOf(redactions.filter(({ text }) => text?.content !== undefined)));
  const untouched = idsOf(survivors).filter((id) => !rewritten.has(id));
  const held = await resembling(reader, idsOf(destroyed.filter(isMemory)), untouched);
  // A plan without its steps must never start. Nothing derives from a plan, so the cascade ends there.
  const plans = idsOf(destroyed.filter(({ kind }) => kind === "plan"));
  return {
    destroyed,
    gone: idsOf(reached.filter((each) => isMemory(each) && roots.has(each.id))),
    cascade: plans,
    withdrawn: await notYetWithdrawn(reader, plans),
    survivors,
    redactions: withHolds(redactions, held),
    touched: [...new Set(destroyed.map(({ conv }) => conv))],
  };
}

export async function assess(reader: Reader, target: Target): Promise<Assessment> {
  const effects = target.cascade === "none" ? await assessAlone(reader, target) : await assessCascade(reader, target);
  return { ...effects, named: target.filter ? await readNamedConversations(reader, target.filter) : [] };
}

export const changesNothing = ({ destroyed, withdrawn, redactions, named }: Assessment): boolean =>
  destroyed.length + withdrawn.length + redactions.length + named.length === 0;
