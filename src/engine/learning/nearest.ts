import type { Request, Results } from "../../api/calls.js";
import { type ExtractedFact, type KnownMemory, LEARNING_LIMITS } from "../../api/learning.js";
import { quotesOf } from "../../core/citations.js";
import { formatId } from "../../core/ids.js";
import { encodeTerms, rank, rarity } from "../../core/ranking.js";
import { queryTerms } from "../../core/text/terms.js";
import { isoTimeOrNull } from "../../core/time.js";
import { type Reader, yieldToEventLoop } from "../../store/database.js";
import type { LearningTaskRow } from "../../store/learning-tables.js";
import { IS_FACT, IS_NO_FACT, type PrivateMemory, readPrivateMemories } from "../../store/queries/facts.js";
import { readMemories } from "../../store/queries/memories.js";
import type { Rules } from "../../store/queries/rules.js";
import type { Session } from "../../store/session.js";
import { asShown } from "../memories/shown.js";
import { bySaid, mayForget, mayReplace } from "./hiding-rules.js";
import { readBatch } from "./lease.js";
import { checkStatement, type Statement } from "./statements.js";

type Checks = Results["learning.check"]["facts"];

/** How many of a user's newest facts, and of their other memories, are searched. */
const SEARCHED = 5000;
const TERMS_USED = 64;
/** The rest of what is shown is the newest, since a change of state often shares no word with the state before. */
const BY_WORDS = 20;

/**
 * Ranks the candidates among themselves. The search index would weigh each word by the user's other memories, and so
 * let a tool decide which facts are compared.
 */
function nearest(candidates: readonly PrivateMemory[], { content, citations }: Statement): PrivateMemory[] {
  const terms = queryTerms([content, ...quotesOf(citations)].join("\n")).slice(0, TERMS_USED);
  const codes = terms.map((term) => encodeTerms([term]));
  const holders = codes.map((code) => candidates.filter((memory) => memory.terms.includes(code)));
  const weights = holders.map(({ length }) => rarity(length, candidates.length));
  // Each is given a conversation of its own, so that none takes a share of a neighbour's score.
  const matches = [...new Set(holders.flat())].map((memory) => ({
    id: memory.id,
    conv: memory.id,
    seq: 0,
    terms: memory.terms,
    memory,
  }));
  const best = rank(matches, codes, weights)
    .slice(0, BY_WORDS)
    .map(({ memory }) => memory);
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
  reader: Reader,
  rules: Rules,
  candidates: readonly PrivateMemory[],
  statement: Statement,
): Promise<KnownMemory[]> {
  const chosen = nearest(oncePerFact(candidates), statement);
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
  // What a user typed is stored before it is compared.
  const typed = batch.step === "typed" ? stored.find(({ conv }) => conv === batch.conv) : undefined;
  const facts = stored.filter(({ fact }) => fact !== typed?.fact);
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
          reader,
          rules,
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
