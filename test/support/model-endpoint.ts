import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { compareByRule, extractByRule } from "./learner.js";

/** The scripted model's answer to one of our prompts, as a provider's strict mode would shape it. */
export function answerTo(prompt: string) {
  const input = JSON.parse(prompt);
  if (input.forget) return { ids: compareByRule({ content: input.forget, known: input.known, forget: true }).replaces };
  if (input.new) {
    const { repeats = "none", replaces } = compareByRule({ content: input.new.content, known: input.known });
    return { repeats, replaces };
  }
  const earlier = input.earlier.map(({ from, text }) => ({ role: from, text }));
  const answer = extractByRule({ messages: [...earlier, ...input.messages.map((each) => ({ ...each, fresh: true }))] });
  return { ...answer, facts: answer.facts.map((fact) => ({ ...fact, expires: "never", standing: false })) };
}

export const completionOf = (content) => ({
  choices: [{ index: 0, message: { role: "assistant", content }, finish_reason: "stop" }],
});

/** A Chat Completions API on loopback. `respond` may return `{ status, headers, body }` in place of the model's answer. */
export async function modelEndpoint(respond: (body) => any = () => undefined) {
  const requests: any[] = [];
  const server = createServer(async (request, response) => {
    const body: any = await json(request);
    requests.push({ url: request.url, authorization: request.headers.authorization, body });
    const given = (await respond(body)) ?? { body: completionOf(JSON.stringify(answerTo(body.messages[1].content))) };
    response.writeHead(given.status ?? 200, given.headers);
    response.end(typeof given.body === "string" ? given.body : JSON.stringify(given.body ?? {}));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as any).port}/v1`, requests };
}
