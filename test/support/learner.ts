/** The verbs that the scripted model knows. The first two have one current value. */
const VERBS = { live: "lives", work: "works", like: "likes", own: "owns" };
const STATEMENT = /\bI (?:still )?(live|work|like|own) ((?:in |at )?[^.!?]+)/g;
const topicOf = (content) => /\b(?:lives?|works?)\b/i.exec(content)?.[0].slice(0, 4).toLowerCase();
const wordsOf = (content) => content.toLowerCase().replace(/^(?:the user|i)\b|s\b|\.$/g, "");

/** What a good model would take from messages such as "I live in Leeds.", "Forget where I work." and "Yes, severely." */
export function extractByRule({ messages }) {
  const answer = { facts: [] as any[], forget: [] as any[], unclear: [] as string[] };
  const question = messages.find(({ role }) => role === "assistant")?.text;
  for (const { id, text } of messages.filter(({ fresh }) => fresh)) {
    const request = /Forget ([^.]+)/.exec(text);
    if (request) answer.forget.push({ content: request[1], quotes: [request[0]] });
    else if (text.startsWith("Yes") && !question) answer.unclear.push(id);
    else if (text.startsWith("Yes"))
      answer.facts.push({ content: `The user is ${/Are you ([^?]+)/.exec(question)?.[1]}.`, quotes: ["Yes"] });
    else
      for (const [quote, verb, rest] of text.matchAll(STATEMENT))
        answer.facts.push({ content: `The user ${VERBS[verb]} ${rest}.`, quotes: [quote] });
  }
  return answer;
}

export function compareByRule({ content, known, forget }: any) {
  const same = (other) => !forget && wordsOf(other.content) === wordsOf(content);
  const conflicts = (other) => topicOf(content) && topicOf(other.content) === topicOf(content) && !same(other);
  return { repeats: known.find(same)?.id, replaces: known.filter(conflicts).map(({ id }) => id) };
}

/** A learner that follows those rules until a test replaces `onExtract` or `onCompare`, and notes all that it is sent. */
export class ScriptedLearner {
  extracts: any[][] = [];
  compares: any[] = [];
  onExtract: any = extractByRule;
  onCompare: any = compareByRule;

  constructor(readonly timeout?: number) {}

  async extract(input, options) {
    this.extracts.push(input.messages);
    return this.onExtract(input, options);
  }

  async compare(input, options) {
    this.compares.push(input);
    return this.onCompare(input, options);
  }

  get fresh() {
    return this.extracts.flatMap((messages) => messages.filter(({ fresh }) => fresh).map(({ text }) => text));
  }

  /** Everything sent since the last time that this was asked. */
  takeSent() {
    return JSON.stringify([this.extracts.splice(0), this.compares.splice(0)]);
  }

  /** Stops the next call of `extract` or `compare` in the middle, until `resume`. */
  pause(hook: "onExtract" | "onCompare" = "onExtract") {
    const original = this[hook];
    let resume = () => {};
    const reached = new Promise<void>((arrive) => {
      this[hook] = async (...args) => {
        this[hook] = original;
        arrive();
        await new Promise<void>((resolve) => (resume = resolve));
        return original(...args);
      };
    });
    return { reached, resume: () => resume() };
  }
}
