import type { Request, Results } from "../../api/calls.js";
import { type ExtractedFact, type KnownMemory, LEARNING_LIMITS } from "../../api/learning.js";
import { holdsWord, rankByWords, soughtWords, weighed } from "../../core/bm25.js";
import { quotesOf } from "../../core/citations.js";
import { formatId } from "../../core/ids.js";
import { isoTimeOrNull } from "../../core/time.js";
import { yieldToEventLoop } from "../../store/database.js";
import type { LearningTaskRow } from "../../store/learning-tables.js";
import { IS_FACT, IS_NO_FACT, type PrivateMemory, readPrivateMemories } from "../../store/queries/facts.js";
import type { Person } from "../../store/queries/learning.js";
import { readMemories } from "../../store/queries/memories.js";
import type { Rules } from "../../store/queries/rules.js";
import type { Session } from "../../store/session.js";
import { sql } from "../../store/sql.js";
import { asShown } from "../memories/shown.js";
import { bySaid, mayForget, mayReplace } from "./hiding-rules.js";
import { readBatch } from "./lease.js";
import { checkStatement, type Statement } from "./statements.js";

type Checks = Results["learning.check"]["facts"];

/** How many of a user's newest facts, and of their other memories, are searched. */
const SEARCHED = 5000;
/** The rest of what is shown is the newest, since a change of state often shares no word with the state before. */
const NEAREST = 20;

/**
 * Ranks the candidates among themselves. The search index would weigh each word by the user's other memories, and so
 * let a tool decide which facts are compared.
 */
function byWords(candidates: readonly PrivateMemory[], { content, citations }: Statement): PrivateMemory[] {
  const sought = soughtWords([content, ...quotesOf(citations)].join("\n"));
  const holders = sought.map((word) => candidates.filter(({ terms }) => holdsWord(terms, word)));
  const words = sought.map((word, i) => weighed(word, holders[i]?.length ?? 0, candidates.length));
  return rankByWords([...new Set(holders.flat())], words);
}

/**
 * With no floor, which would depend on the user's other memories too. Only the user's words go to the embedder,
 * because the gate has yet to judge the learner's.
 */
async function byMeaning(
  { embeddings }: Session,
  { scope, owner }: Person,
  candidates: readonly PrivateMemory[],
  { citations }: Statement,
): Promise<PrivateMemory[]> {
  if (candidates.length <= LEARNING_LIMITS.knownMemories) return [];
  const partition = sql`m.scope = ${scope} AND m.owner = ${owner}`;
  const found = (await embeddings?.similarTo(quotesOf(citations).join("\n"), partition, { floor: 0 }))?.found;
  const similarity = ({ id }: PrivateMemory): number => found?.get(id)?.similarity ?? 0;
  return candidates.filter((memory) => similarity(memory) > 0).sort((a, b) => similarity(b) - similarity(a));
}

/** The two orders take turns. */
function nearest(candidates: readonly PrivateMemory[], ...orders: PrivateMemory[][]): PrivateMemory[] {
  const turns = Array.from({ length: NEAREST }, (_, place) => orders.flatMap((order) => order[place] ?? []));
  const best = [...new Set(turns.flat())].slice(0, NEAREST);
  return [...new Set([...best, ...candidates])].slice(0, LEARNING_LIMITS.knownMemories);
}

/** The latest witness of each fact, newest first. */
function oncePerFact(memories: readonly PrivateMemory[]): PrivateMemory[] {
  const latest = new Map<number, PrivateMemory>();
  for (const memory of memories.toSorted((a, b) => bySaid(b, a))) {
    const identity = memory.fact ?? memory.id;
    if (!latest.has(identity)) latest.set(identity, memory);
  }
  return [...latest.values()];
}

async function knownAmong(
  session: Session,
  rules: Rules,
  person: Person,
  memories: readonly PrivateMemory[],
  statement: Statement,
): Promise<KnownMemory[]> {
  const { reader } = session.store;
  const candidates = oncePerFact(memories);
  const chosen = nearest(
    candidates,
    byWords(candidates, statement),
    await byMeaning(session, person, candidates, statement),
  );
  if (chosen.length === 0) return [];
  const stored = await readMemories(
    reader,
    chosen.map(({ id }) => id),
  );
  const texts = new Map((await asShown(reader, rules, stored)).map(({ id, content }) => [id, content]));
  return chosen.flatMap(({ id, at }) => {
    const content = texts.get(id)?.slice(0, LEARNING_LIMITS.factLength).toWellFormed();
    return content === undefined ? [] : { id: formatId("mem", id), content, at: isoTimeOrNull(at) };
  });
}

/** Checks a learner's statements, and finds what each is to be compared to. It takes no lock, and writes nothing. */
export async function check(session: Session, request: Request<"learning.check">): Promise<Results["learning.check"]> {
  const { reader } = session.store;
  const rules = await session.store.rules();
  const batch = await readBatch(session, reader, request.lease, rules.policy);
  if (!batch) return { held: false, facts: [], forget: [] };
  const compares = batch.step !== "unclear";
  const stored = compares ? await readPrivateMemories(reader, batch, IS_FACT, SEARCHED) : [];
  // A typed or restored fact is stored before it is compared.
  const own = stored.find(({ id }) => batch.tasks.has(id));
  const facts = stored.filter(({ fact }) => fact !== own?.fact);
  const others = compares ? await readPrivateMemories(reader, batch, IS_NO_FACT, SEARCHED) : [];

  const checkEach = async (
    statements: readonly ExtractedFact[],
    admits: (memory: PrivateMemory, task: LearningTaskRow) => boolean,
  ): Promise<Checks> => {
    const checked: Checks = [];
    for (const given of statements) {
      const statement = checkStatement(batch, given);
      if (typeof statement === "string") {
        checked.push(statement);
        continue;
      }
      const task = batch.tasks.get(statement.message.id) as LearningTaskRow;
      const known = (memories: PrivateMemory[]): Promise<KnownMemory[]> =>
        knownAmong(
          session,
          rules,
          batch,
          memories.filter((memory) => admits(memory, task)),
          statement,
        );
      checked.push({
        place: batch.passages.indexOf(statement.message),
        at: isoTimeOrNull(statement.message.at),
        firstPlace: batch.passages.findIndex(({ id }) => statement.citations.some(({ message }) => message === id)),
        facts: await known(facts),
        others: await known(others),
      });
      await yieldToEventLoop();
    }
    return checked;
  };
  return {
    held: true,
    facts: await checkEach(request.facts, (memory) => memory.fact !== null || mayReplace(memory)),
    forget: await checkEach(request.forget, mayForget),
  };
}
