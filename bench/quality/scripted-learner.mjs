import { readJson } from "./dialogues.mjs";

const ownTurns = ({ user, sessions }) =>
  sessions.flatMap(({ turns }) => turns.filter(({ speaker }) => speaker === user));

/** A real model's answers, where `learnt.json` holds them for this dialogue. */
function recordedFacts(folder, dialogue) {
  const facts = readJson(folder, "learnt.json")?.sessions.flatMap((session) => session.facts);
  const texts = new Map(ownTurns(dialogue).map(({ id, text }) => [id, text]));
  if (!facts?.every(({ message, quote }) => texts.get(message)?.includes(quote))) return undefined;
  return facts.map(({ message, content, quote, expires, step, repeats, replaces = [] }) => ({
    turn: message,
    content,
    quote,
    expires,
    needsReply: step === 2,
    repeats: facts[repeats]?.content,
    replaces: replaces.map((index) => facts[index].content),
  }));
}

/** The dataset's observations about the user. They have no quotes, so each quotes its whole message. */
function observedFacts(dialogue) {
  const turns = ownTurns(dialogue);
  const observations = dialogue.sessions.flatMap((session) => session.observations);
  return observations.flatMap(({ speaker, content, turns: ids }) => {
    const turn = speaker === dialogue.user && turns.findLast(({ id }) => ids.includes(id));
    return turn ? { turn: turn.id, content, quote: turn.text, needsReply: false, replaces: [] } : [];
  });
}

/** What the user states in a dialogue. */
export const factsOf = (folder, dialogue) => recordedFacts(folder, dialogue) ?? observedFacts(dialogue);

/** Answers with those facts, from nothing but what it is shown. */
export function scriptedLearner(dialogue, facts) {
  const texts = new Map(ownTurns(dialogue).map(({ id, text }) => [id, text]));
  const statedIn = ({ text }) => facts.filter(({ turn }) => texts.get(turn) === text);
  return {
    async extract({ messages }) {
      const fresh = messages.filter((message) => message.fresh);
      const seesReply = messages.some(({ role }) => role === "assistant");
      const understood = fresh.flatMap(statedIn).filter(({ needsReply }) => needsReply === seesReply);
      const unclear = fresh.filter((message) => !seesReply && statedIn(message).some(({ needsReply }) => needsReply));
      return {
        facts: understood.map(({ content, quote, expires }) => ({ content, quotes: [quote], expires })),
        unclear: unclear.map(({ id }) => id),
      };
    },
    async compare({ content, known }) {
      const { repeats, replaces } = facts.find((fact) => fact.content === content);
      return {
        repeats: known.find((other) => other.content === repeats)?.id,
        replaces: known.filter((other) => replaces.includes(other.content)).map(({ id }) => id),
      };
    },
  };
}
