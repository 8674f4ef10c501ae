import { isDeepStrictEqual } from "node:util";
import type { FastifyInstance, FastifyRequest } from "fastify";
import type { ConversationOptions } from "../api/conversation.js";
import { HTTP_LIMITS, KEY_HEADER, RESENT_HEADER } from "../api/http.js";
import { CustodyError } from "../core/errors.js";
import { type Fields, isObject } from "../core/objects.js";
import { pathOf } from "../sdk/client/protocol.js";
import type { Endpoint } from "./endpoints/endpoint.js";
import { IdempotencyCache } from "./idempotency-cache.js";

/** An agent may repeat its token's conversation, or part of it, as the client does. It may not name another. */
function inConversation(body: Fields, own: ConversationOptions): Fields {
  const named = body.conversation ?? {};
  // This one it may add, as it can only lower trust.
  const bound = isObject(named) && named.resumed === true ? { ...own, resumed: true } : own;
  const agrees = ([field, value]: [string, unknown]): boolean => isDeepStrictEqual(value, (bound as Fields)[field]);
  if (isObject(named) && Object.entries(named).every(agrees)) return { ...body, conversation: bound };
  throw new CustodyError("forbidden", 'An agent\'s token already sets its conversation. Leave out "conversation".');
}

function refuseHostFields(body: Fields, hostOnly: readonly string[] = []): void {
  const field = hostOnly.find((each) => body[each] !== undefined);
  if (field === undefined) return;
  throw new CustodyError("forbidden", `Only the host sets "${field}". Leave it out, or use a runtime token.`);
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
      "Check whether it did before you make the call again.",
  );
}

export function addRoutes(app: FastifyInstance, endpoints: readonly Endpoint[]): void {
  // Apart, so that a flood of small writes cannot push out the answer to a revocation.
  const answers = { harmless: new IdempotencyCache(), once: new IdempotencyCache() };

  for (const {
    name,
    input: schema,
    roles,
    retry,
    effects,
    hostOnly,
    bodyLimit = HTTP_LIMITS.bodyBytes,
    run,
  } of endpoints) {
    const takesConversation = "conversation" in schema.shape;
    app.post(pathOf(name), { bodyLimit, config: { access: roles } }, (request, reply) => {
      const { principal, body = {} } = request;
      if (!isObject(body)) throw new CustodyError("invalid-input", `${name}: the body must be a JSON object.`);
      const bound = takesConversation && principal.token.conversation;
      if (bound) refuseHostFields(body, hostOnly);
      const isResent = request.headers[RESENT_HEADER] !== undefined;
      const given = isResent && "resent" in schema.shape ? { ...body, resent: true } : body;
      const input = bound ? inConversation(given, bound) : given;
      const key = keyOf(request);
      const ownKey = `${principal.token.id} ${key}`;
      async function answer(): Promise<string> {
        const result = await run(principal, input, key);
        if (effects.includes("erases-text") && !input.preview)
          for (const each of Object.values(answers)) each.blank(ownKey);
        return JSON.stringify(result);
      }
      reply.type("application/json; charset=utf-8");
      if (key === undefined || retry === "fresh") return answer();
      const again = retry === "once" ? answerLost : answer;
      const first = isResent ? again : answer;
      return answers[retry].answer(ownKey, name + JSON.stringify(body), first, again);
    });
  }
}
