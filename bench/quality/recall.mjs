// How much of each question's evidence is in the top ten, with one record for each turn of a dialogue.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openCustody } from "agent-custody";
import { localEmbedder } from "agent-custody/embeddings";
import { memoized, openMem0 } from "../mem0.mjs";
import { UNRELATED } from "./unrelated.mjs";

const TOP = 10;
const DIMENSIONS = 384;
const PERSON = { scope: "app", user: "u-1" };
/** The fifth category of LoCoMo's questions has no answer in the dialogue. */
const ANSWERABLE = [1, 2, 3, 4];

const recordOf = ({ speaker, text }) => `${speaker}: ${text}`.trim();
const turnsOf = ({ sessions }) => sessions.flatMap(({ turns }) => turns);

// Each side stores one dialogue, and gives a search from a query to the records that it returns.

const ours = (embedder) => async (dialogue, folder) => {
  const custody = await openCustody({ store: folder, embedder });
  for (const [number, { at, turns }] of dialogue.sessions.entries()) {
    const steps = turns.map((turn) => ({ kind: "user", text: recordOf(turn), at }));
    await custody.importConversation({ conversation: { ...PERSON, id: `session-${number}` }, steps, keep: ["user"] });
  }
  const { embeddings, warnings } = await custody.sweep();
  if (embeddings?.pending > 0) throw new Error(`The embedder did not finish. ${warnings.join(" ")}`);
  const search = async (query) =>
    (await custody.recall(query, { ...PERSON, limit: TOP })).map(({ content }) => content);
  return { search, close: custody.close };
};

const nearestVectors = (embedder) => async (dialogue) => {
  const records = turnsOf(dialogue).map(recordOf);
  const vectors = await embedder.embed(records);
  const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
  const lengths = vectors.map((vector) => Math.sqrt(dot(vector, vector)));
  async function search(query) {
    const [wanted] = await embedder.embed([query]);
    const scored = records.map((record, i) => ({ record, score: dot(wanted, vectors[i]) / lengths[i] }));
    return scored
      .sort((a, b) => b.score - a.score)
      .slice(0, TOP)
      .map(({ record }) => record);
  }
  return { search };
};

const mem0With = (embedder) => async (dialogue, folder) => {
  const mem0 = await openMem0(folder, embedder, DIMENSIONS);
  for (const turn of turnsOf(dialogue)) await mem0.add(recordOf(turn));
  return { search: async (query) => (await mem0.search(query)).map(({ memory }) => memory) };
};

/** For each question, the records that hold its evidence. */
function questionsOf(dialogue) {
  const records = new Map(turnsOf(dialogue).map((turn) => [turn.id, recordOf(turn)]));
  return dialogue.questions.flatMap(({ question, category, evidence }) => {
    const wanted = (String(evidence).match(/D\d+:\d+/g) ?? []).flatMap((id) => records.get(id) ?? []);
    return ANSWERABLE.includes(category) && wanted.length > 0 ? { question, wanted } : [];
  });
}

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const percent = (share) => `${(100 * share).toFixed(1)}%`;

async function measure(dialogues, store) {
  const found = [];
  const answered = [];
  for (const dialogue of dialogues) {
    const folder = mkdtempSync(join(tmpdir(), "custody-quality-"));
    const { search, close } = await store(dialogue, folder);
    for (const { question, wanted } of questionsOf(dialogue)) {
      const records = await search(question);
      found.push(mean(wanted.map((record) => Number(records.includes(record)))));
    }
    for (const query of UNRELATED) answered.push(Number((await search(query)).length > 0));
    await close?.();
    rmSync(folder, { recursive: true });
  }
  return { evidence: mean(found), questions: found.length, unrelated: mean(answered) };
}

export async function* rows({ dialogues, embedder = memoized(localEmbedder()) }) {
  const words = await measure(dialogues, ours(undefined));
  const title = `Evidence in the top ten, ${words.questions} questions`;
  yield {
    measure: `${title}: words alone`,
    result: percent(words.evidence),
    contrast: "",
    target: "67%",
    met: words.evidence >= 0.67,
  };

  // First, so that no recall waits for a vector.
  const alone = await measure(dialogues, nearestVectors(embedder));
  const both = await measure(dialogues, ours(embedder));
  const mem0 = await measure(dialogues, mem0With(embedder));
  yield {
    measure: `${title}: words and ${embedder.name}`,
    result: percent(both.evidence),
    contrast: `The model alone: ${percent(alone.evidence)}. mem0 with it: ${percent(mem0.evidence)}`,
    target: "74%",
    met: both.evidence >= 0.74,
  };
  yield {
    measure: `Unrelated queries that return anything, ${UNRELATED.length} for each dialogue`,
    result: `Words alone: ${percent(words.unrelated)}. With the model: ${percent(both.unrelated)}`,
    contrast: `The model alone: ${percent(alone.unrelated)}. mem0 with it: ${percent(mem0.unrelated)}`,
    target: "Fewer than mem0",
    met: Math.max(words.unrelated, both.unrelated) < mem0.unrelated,
  };
}
