import type { Custody } from "../api/custody.js";
import type { Embedder } from "../api/embeddings.js";
import type { ExtractedFact, Learner } from "../api/learning.js";

const PERSON = { scope: "acme/sales", user: "u-101" };

interface Remark extends Omit<ExtractedFact, "quotes"> {
  daysAgo: number;
  /** The words that the fact rests on, and the request that follows them. */
  quote: string;
  request: string;
  /** A word of the older fact that it makes untrue, or that it asks to forget. */
  replaces?: string;
  forget?: true;
}

const REMARKS: Remark[] = [
  {
    daysAgo: 28,
    quote: "I work from the Leeds office.",
    request: "Which rooms are free?",
    content: "The user works from the Leeds office.",
  },
  {
    daysAgo: 25,
    quote: "Always give me prices in euros.",
    request: "What does Alder pay?",
    content: "The user wants prices in euros.",
    standing: true,
  },
  {
    daysAgo: 22,
    quote: "I am on call for the next five days.",
    request: "Keep my evenings free.",
    content: "The user is on call.",
    expires: "5d",
  },
  {
    daysAgo: 17,
    quote: "I am interviewing for a team lead role.",
    request: "Move my Monday calls.",
    content: "The user is interviewing for a team lead role.",
  },
  {
    daysAgo: 13,
    quote: "I have moved to the Porto office.",
    request: "Update my signature.",
    content: "The user works from the Porto office.",
    replaces: "Leeds",
  },
  {
    daysAgo: 9,
    quote: "Forget what I said about the interview.",
    request: "What is next today?",
    content: "The user's interview.",
    replaces: "interviewing",
    forget: true,
  },
  {
    daysAgo: 5,
    quote: "I look after the Birch and Cedar accounts.",
    request: "List their renewals.",
    content: "The user looks after the Birch and Cedar accounts.",
  },
];

/** It stands in for a model, and knows the answer to each of the remarks. */
export const scriptedLearner: Learner = {
  async extract({ messages }) {
    const said = REMARKS.filter(({ quote }) => messages.some(({ text, fresh }) => fresh && text.includes(quote)));
    return {
      facts: said
        .filter(({ forget }) => !forget)
        .map(({ content, quote, expires, standing }) => ({ content, quotes: [quote], expires, standing })),
      forget: said.filter(({ forget }) => forget).map(({ content, quote }) => ({ content, quotes: [quote] })),
    };
  },
  async compare({ content, known }) {
    const word = REMARKS.find((remark) => remark.content === content)?.replaces;
    return { replaces: known.filter((each) => word && each.content.includes(word)).map(({ id }) => id) };
  },
};

/** It stands in for a model too: a text's vector counts its letters. */
export const letterEmbedder: Embedder = {
  name: "demo-letters",
  embed: async (texts) =>
    texts.map((text) => [..."etaoinshrdlu"].map((letter) => text.toLowerCase().split(letter).length)),
};

/** The message waits for the learner, which the next sweep runs. */
export async function personSays(custody: Custody, id: string, text: string): Promise<void> {
  await custody.conversation({ ...PERSON, id, agent: "sales-agent" }).witness({ kind: "user", text });
}

export async function remarkOfTheDay(custody: Custody, daysAgo: number): Promise<void> {
  const remark = REMARKS.find((each) => each.daysAgo === daysAgo);
  if (remark) await personSays(custody, `chat-${daysAgo}`, `${remark.quote} ${remark.request}`);
}
