import { isDeepStrictEqual } from "node:util";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { type CallName, type Input, REQUESTS } from "../api/calls.js";
import type { ConversationOptions } from "../api/conversation.js";
import { bodyLimitOf, KEY_HEADER, pathOf, RESENT_HEADER } from "../api/http.js";
import { CustodyError } from "../core/errors.js";
import type { Holders } from "./holders.js";
import type { Metrics } from "./metrics.js";
import { Replays } from "./replays.js";
import { RULES } from "./rules.js";

type Fields = Record<string, unknown>;

/** A call with no rule gets no route. */
export const CALLS = Object.keys(RULES) as CallName[];
export const takesConversation = (name: CallName): boolean =>
  RULES[name].roles.includes("agent") && "conversation" in REQUESTS[name].shape;

const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** An agent may repeat its token's conversation, or part of it, as the client does. It may not name another. */
function inConversation(body: Fields, bound: ConversationOptions): Fields {
  const named = body.conversation ?? {};
  if (
    isFields(named) &&
    Object.entries(named).every(([field, value]) => isDeepStrictEqual(value, (bound as Fields)[field]))
  )
    return { ...body, conversation: bound };
  throw new CustodyError("forbidden", 'An agent\'s token fixes its conversation. Leave out "conversation".');
}

/** The store witnesses an event with an id once, so ids made from the key hold on every server and after a restart. */
function withEventIds(body: Fields, key: string): Fields {
  if (!Array.isArray(body.events)) return body;
  const identified = (event: unknown, place: number): unknown =>
    isFields(event) && event.id === undefined ? { ...event, id: `idempotency-key ${key} ${place}` } : event;
  return { ...body, events: body.events.map(identified) };
}

function keyOf({ headers }: FastifyRequest): string | undefined {
  const key = headers[KEY_HEADER] as string | undefined;
  if (key === undefined || /^[!-~]{1,255}$/.test(key)) return key;
  throw new CustodyError("invalid-input", "Idempotency-Key must be 1 to 255 visible ASCII characters, such as a UUID.");
}

async function answerLost(): Promise<never> {
  throw new CustodyError(
    "outcome-unknown",
    "This server has no answer to the earlier request with this Idempotency-Key, which may have taken effect. " +
      "Look whether it did before you make the call again.",
  );
}

export function addCalls(app: FastifyInstance, holders: Holders, metrics: Metrics): void {
  // Apart, so that a flood of small writes cannot push out the answer to a revocation.
  const replays = { harmless: new Replays(), once: new Replays() };

  for (const name of CALLS) {
    const { roles, repeat } = RULES[name];
    const bindsAgent = takesConversation(name);

    async function run({ holder: { token, call } }: FastifyRequest, body: Fields, key?: string): Promise<string> {
      let input = token.conversation && bindsAgent ? inConversation(body, token.conversation) : body;
      if (key && name === "conversation.witness") input = withEventIds(input, key);
      const result = await call(name, input as Input<CallName>);
      if (name === "tokens.revoke" || name === "memories.erase") holders.forget();
      if (name === "conversation.remember") metrics.decided(result as { verdict: string; rule?: string });
      return JSON.stringify(result ?? null);
    }

    app.post(pathOf(name), { bodyLimit: bodyLimitOf(name), config: { access: roles } }, (request, reply) => {
      const { body = {} } = request;
      if (!isFields(body)) throw new CustodyError("invalid-input", `${name}: the body must be a JSON object.`);
      const key = keyOf(request);
      reply.type("application/json");
      if (key === undefined || repeat === "fresh") return run(request, body);
      const mayHaveRun = repeat === "once" && request.headers[RESENT_HEADER] !== undefined;
      return replays[repeat].answer(`${request.holder.token.id} ${key}`, name + JSON.stringify(body), () =>
        mayHaveRun ? answerLost() : run(request, body, key),
      );
    });
  }
}
