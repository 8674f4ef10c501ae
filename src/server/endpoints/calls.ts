import { CALLS, type CallName, type Input } from "../../api/calls.js";
import { type Fields, isObject } from "../../core/objects.js";
import type { Endpoint } from "./endpoint.js";

/** The store takes an item with an id once, so ids made from the key hold on every server and after a restart. */
function withIds(body: Fields, list: string, key: string): Fields {
  const items = body[list];
  if (!Array.isArray(items)) return body;
  const identified = (item: unknown, place: number): unknown =>
    isObject(item) && item.id === undefined ? { ...item, id: `idempotency-key ${key} ${place}` } : item;
  return { ...body, [list]: items.map(identified) };
}

/** The engine's own calls. */
export const CALL_ENDPOINTS: readonly Endpoint[] = (Object.keys(CALLS) as CallName[]).map((name) => ({
  ...CALLS[name],
  name,
  run({ call }, body, key) {
    const { idsFromKey } = CALLS[name];
    const input = key && idsFromKey ? withIds(body, idsFromKey, key) : body;
    return call(name, input as Input<CallName>);
  },
}));
