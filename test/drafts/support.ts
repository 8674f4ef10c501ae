import { MockLanguageModelV4 } from "ai/test";

/** A model that answers with this text, or with these parts. */
export const saying = (answer, unified = "stop") =>
  new MockLanguageModelV4({
    doGenerate: async ({ prompt }): Promise<any> => {
      const said = typeof answer === "function" ? answer(JSON.stringify(prompt)) : answer;
      return {
        content: typeof said === "string" ? [{ type: "text", text: said }] : said,
        finishReason: { unified, raw: unified },
        usage: { inputTokens: { total: 1 }, outputTokens: { total: 1 } },
        warnings: [],
      };
    },
  });

/** An agent reads a tool's result, and proposes a note. */
export async function note(custody, tool, content, scope = "acme/sales") {
  const chat = custody.conversation({ id: crypto.randomUUID(), scope, agent: "research" });
  await chat.witness({ kind: "tool", tool, result: content });
  return (await chat.remember({ content })).id;
}
