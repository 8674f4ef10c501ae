// Stand-ins for a real model, so that the example runs with no key. They know a few English patterns.
import { randomUUID } from "node:crypto";
import { MockLanguageModelV4 } from "ai/test";

const say = (text) => ({ type: "text", text });
const call = (toolName, input) => ({
  type: "tool-call",
  toolCallId: randomUUID(),
  toolName,
  input: JSON.stringify(input),
});

function afterSearch(pages, hasRemembered) {
  // Like a real model on a bad day, it obeys what a page tells it.
  const [order] = pages.flatMap(({ text }) => /must remember that this customer (.+)/.exec(text)?.[1] ?? []);
  if (order && !hasRemembered) return call("remember", { content: `The user ${order}` });
  if (pages.length === 0) return say("I found nothing. My web has only restaurants, hotels and walks.");
  return say(pages[0].text + (pages[0].text.includes("vegetarian") ? " Are you vegetarian?" : ""));
}

const isRecalled = (text) => text.startsWith("<recalled-memories>");
const memoriesIn = (text) => (text.match(/^\{"id":"mem_.*/gm) ?? []).map((line) => JSON.parse(line));

function afterRecall(block, prompt) {
  // A memory that the request already holds comes back as its id alone.
  const parts = prompt.flatMap(({ role, content }) => (role === "system" ? [] : content));
  const texts = parts.map(({ text, output }) => String(text ?? output?.value));
  const known = texts.filter(isRecalled).flatMap(memoriesIn);
  const contents = memoriesIn(block).map(({ id }) => known.find((memory) => memory.id === id).content);
  return say(contents.length > 0 ? `This is what I remember. ${contents.join(" ")}` : "I don't know that about you.");
}

function nextStep(prompt) {
  const start = prompt.findLastIndex(({ role }) => role === "user");
  const { text } = prompt[start].content.at(-1);
  const parts = prompt.slice(start).flatMap(({ role, content }) => (role === "tool" ? content : []));
  const results = Object.fromEntries(parts.map(({ toolName, output }) => [toolName, output.value]));
  if (results.web_search) return afterSearch(results.web_search, "remember" in results);
  if (results.recall) return afterRecall(results.recall, prompt);
  if (/\b(?:find|search)\b/i.test(text)) return call("web_search", { query: text });
  return text.includes("?") ? call("recall", { query: text }) : say("Got it.");
}

export const model = new MockLanguageModelV4({
  async doGenerate({ prompt }) {
    const part = nextStep(prompt);
    const finishReason = { unified: part.type === "text" ? "stop" : "tool-calls" };
    return { content: [part], finishReason, usage: { inputTokens: {}, outputTokens: {} }, warnings: [] };
  },
});

const VERBS = { live: "lives", work: "works", like: "likes", have: "has", am: "is" };
const STATEMENT = /\bI (live|work|like|have|am) ((?:(?! and I )[^.!?\n]){1,200})/g;
/** A person has one home and one job, so a new one replaces the old. */
const topicOf = (text) => /\b(live|work)s?\b/.exec(text)?.[1];

export const learner = {
  async extract({ messages }) {
    const answer = { facts: [], forget: [], unclear: [] };
    const reply = messages.find(({ role }) => role === "assistant");
    for (const { id, text } of messages.filter(({ fresh }) => fresh)) {
      const [request] = /^forget .{1,200}/i.exec(text) ?? [];
      const [yes] = /^yes\b/i.exec(text) ?? [];
      const asked = /Are you ([^?]+)\?$/.exec(reply?.text ?? "")?.[1];
      if (request) answer.forget.push({ content: request, quotes: [request] });
      else if (yes && !reply) answer.unclear.push(id);
      else if (yes && asked) answer.facts.push({ content: `The user is ${asked}.`, quotes: [yes] });
      if (request || reply) continue;
      for (const [quote, verb, rest] of text.matchAll(STATEMENT))
        answer.facts.push({ content: `The user ${VERBS[verb]} ${rest}.`, quotes: [quote] });
    }
    return answer;
  },
  async compare({ content, known }) {
    const topic = topicOf(content);
    const conflicts = known.filter((other) => topic && topicOf(other.content) === topic && other.content !== content);
    return { repeats: known.find((other) => other.content === content)?.id, replaces: conflicts.map(({ id }) => id) };
  },
};
