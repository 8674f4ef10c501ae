import type { EmbedOptions } from "../../api/embeddings.js";
import { cosine, type Noise, noiseOf } from "../../core/vectors.js";

// No query here is about any of the statements. One model gives such pairs 0.0 and another 0.75, so no fixed floor fits.
const QUERIES = [
  "When does the last train leave?",
  "a birthday present for a colleague",
  "How do I renew a passport?",
  "volcanoes",
  "What is the refund policy?",
  "fix a leaking tap",
  "Who won the election?",
  "the database is slow",
  "Is it going to snow tomorrow?",
  "mortgage rates",
  "How do you spell that word?",
  "something to watch this evening",
];
const STATEMENTS = [
  "I play the cello in an orchestra.",
  "My sister is a dentist.",
  "The warehouse stacks its pallets three high.",
  "We planted tulips along the fence.",
  "I wear size nine shoes.",
  "The museum has a room of Roman coins.",
  "He ran his first marathon at forty.",
  "The logo must be printed in dark green.",
  "I am afraid of spiders.",
  "The kiln needs a day to cool down.",
  "She collects old maps of the moon.",
  "Our choir rehearses in the chapel.",
];

export async function measureNoise(
  embed: (texts: string[], purpose: EmbedOptions["purpose"]) => Promise<Int8Array[]>,
): Promise<Noise> {
  const queries = await embed(QUERIES, "query");
  const statements = await embed(STATEMENTS, "memory");
  return noiseOf(queries.flatMap((query) => statements.map((statement) => cosine(query, statement))));
}
