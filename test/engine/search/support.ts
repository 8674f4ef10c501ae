export const WHO = { scope: "acme", user: "ana" };
export const contents = (hits) => hits.map(({ content }) => content);

let conversations = 0;
export const chatOf = (custody, options = {}) =>
  custody.conversation({ ...WHO, id: `c${++conversations}`, ...options });

/** Stores a quote of the user, from a conversation of its own. */
export async function say(custody, text: string, { at, ...proposal }: any = {}, options = {}) {
  const chat = chatOf(custody, options);
  await chat.witness({ kind: "user", text, at });
  return chat.remember({ content: text, ...proposal });
}

export const sayAll = (custody, texts: string[], options = {}) =>
  custody.importConversation({
    conversation: { ...WHO, id: `c${++conversations}`, ...options },
    steps: texts.map((text) => ({ kind: "user", text })),
    keep: ["user"],
  });

export const recall = (custody, query: string, options = {}) => custody.recall(query, { ...WHO, ...options });
export const found = async (custody, query: string, options = {}) => contents(await recall(custody, query, options));
