import { seeded, textSource } from "./text.mjs";
import { time } from "./timing.mjs";

export const DIMENSIONS = 384;
const QUERIES = 50;

/** The sum of a random vector for each word, so that a query has near neighbours, as it would with a real model. */
export function wordEmbedder() {
  const words = new Map();
  function vectorOf(word) {
    if (!words.has(word)) {
      const random = seeded([...word].reduce((hash, letter) => Math.imul(hash, 31) + letter.charCodeAt(0), 7));
      words.set(
        word,
        Float32Array.from({ length: DIMENSIONS }, () => random() - 0.5),
      );
    }
    return words.get(word);
  }
  function embedOne(text) {
    const sum = new Float32Array(DIMENSIONS);
    for (const word of text.match(/\w{4,}/g) ?? []) {
      const vector = vectorOf(word);
      for (let i = 0; i < DIMENSIONS; i++) sum[i] += vector[i];
    }
    return sum;
  }
  return { name: "random-words", embed: async (texts) => texts.map(embedOne) };
}

export async function embedAll(custody) {
  for (let more = true; more; ) {
    const { embeddings, warnings } = await custody.sweep();
    more = embeddings.pending > 0;
    if (more && embeddings.embedded === 0) throw new Error(`Embedding has stopped. ${warnings.join(" ")}`);
  }
  return custody;
}

/** The mean time of a query whose vector the embedder has ready. */
export const asking =
  (seed, embedder, ask, count = QUERIES) =>
  async (round) => {
    const questions = Array.from({ length: count }, textSource(seed * 100 + round).question);
    await embedder.embed(questions);
    const total = await time(async () => {
      for (const [index, question] of questions.entries()) await ask(question, `${round}-${index}`);
    });
    return total / count;
  };

/** A failing embedder would only make recall faster, by words alone. */
export function onError(error) {
  console.error(error);
  process.exit(1);
}
