/** A seeded source of numbers in [0, 1). */
export function seeded(seed) {
  let state = Math.imul(seed ^ 0x5bd1e995, 0x9e3779b1) >>> 0 || 1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}

const FUNCTION_WORDS = "the a of to and in for is on that with was it as at by from we they".split(" ");
const SYLLABLES = "ba ce di fo gu ha ke li mo nu pa re si to vu wa ter son lan mer dor pin cal ven".split(" ");
const VOCABULARY = 30_000;

const wordAt = (rank) => {
  let word = "";
  for (let rest = rank + SYLLABLES.length; rest > 0; rest = Math.floor(rest / SYLLABLES.length))
    word += SYLLABLES[rest % SYLLABLES.length];
  return word;
};

/** Text with the statistics of prose: two words in five are function words, and the rest follow Zipf's law. */
export function textSource(seed, script = "latin") {
  const random = seeded(seed);
  const whole = (below) => Math.floor(random() * below);
  const rank = () => Math.floor(20 * (VOCABULARY / 20) ** random()) - 20;
  const han = (index) => String.fromCharCode(0x4e00 + (index % 3000), 0x4e00 + ((index * 7919) % 2999));
  const word = () => (script === "han" ? han(rank()) : wordAt(rank()));
  const join = (words) => (script === "han" ? `${words.join("")}。` : `${words.join(" ")}.`);
  const filler = () => (script === "han" ? "的" : FUNCTION_WORDS[whole(FUNCTION_WORDS.length)]);
  const words = (count) => join(Array.from({ length: count }, () => (random() < 0.4 ? filler() : word())));
  return {
    random,
    whole,
    word,
    sentence: () => words(12 + whole(14)),
    question: () => join([filler(), word(), filler(), word(), word()]),
  };
}
