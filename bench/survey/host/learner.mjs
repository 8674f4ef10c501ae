/** Stands in for a model, and takes no time: each new message is one fact, which replaces nothing. */
export default {
  extract: async ({ messages }) => ({
    facts: messages.filter(({ fresh }) => fresh).map(({ text }) => ({ content: `They said ${text}`, quotes: [text] })),
  }),
  compare: async () => ({}),
};
