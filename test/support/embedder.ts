const TOPICS = [
  /dogs?\b|beagle|pupp/i,
  /vegetarian|restaurant|dinner|peanut/i,
  /leeds|porto|hometown|reside/i,
  /cats?\b|feline/i,
  /salary|wage/i,
];

/** Embeds by topic, so it finds what words cannot. It notes what it is sent, and `fault` runs before each answer. */
export function topicEmbedder(name = "topics", topics = TOPICS) {
  const embedder = {
    name,
    minSimilarity: 0.5,
    timeout: 20_000,
    memories: [] as string[],
    queries: [] as string[],
    fault: (_texts: string[], _options): any => {},
    async embed(texts: string[], options) {
      embedder[options.purpose === "query" ? "queries" : "memories"].push(...texts);
      return (
        (await embedder.fault(texts, options)) ?? texts.map((text) => topics.map((topic) => Number(topic.test(text))))
      );
    },
  };
  return embedder;
}

export const otherEmbedder = () => topicEmbedder("reversed", TOPICS.toReversed());
