import { type CallName, type Input, REQUESTS } from "../../api/calls.js";
import type { Decision } from "../../api/conversation.js";
import { type Fields, isObject } from "../../core/objects.js";
import type { Authenticator } from "../authenticator.js";
import type { Metrics } from "../metrics.js";
import { RULES } from "../rules.js";
import type { Endpoint } from "./endpoint.js";

/** The store witnesses an event with an id once, so ids made from the key hold on every server and after a restart. */
function withEventIds(body: Fields, key: string): Fields {
  if (!Array.isArray(body.events)) return body;
  const identified = (event: unknown, place: number): unknown =>
    isObject(event) && event.id === undefined ? { ...event, id: `idempotency-key ${key} ${place}` } : event;
  return { ...body, events: body.events.map(identified) };
}

/** The engine's own calls. One with no rule gets no route. */
export const callEndpoints = (authenticator: Authenticator, metrics: Metrics): Endpoint[] =>
  (Object.keys(RULES) as CallName[]).map((name) => ({
    name,
    ...RULES[name],
    schema: REQUESTS[name],
    async run({ call }, body, key) {
      const input = key && name === "conversation.witness" ? withEventIds(body, key) : body;
      const result = await call(name, input as Input<CallName>);
      if (name === "tokens.revoke" || name === "memories.erase") authenticator.forget();
      if (name === "conversation.remember") metrics.decided(result as Decision);
      return result;
    },
  }));
