import type { CallDeclaration } from "../../api/define.js";
import { SERVED_CALLS, type ServedName, type ServedRequest, type ServedResult } from "../../api/served-calls.js";
import { decode } from "../../core/decode.js";
import type { Fields } from "../../core/objects.js";
import type { Principal } from "../authenticator.js";

/** One `POST /v1/<subject>/<verb>`. Its route and its place in the OpenAPI document both come from this. */
export interface Endpoint extends CallDeclaration {
  name: string;
  /** `key` is the request's idempotency key. */
  run(principal: Principal, body: Fields, key: string | undefined): Promise<unknown>;
}

/** What answers each call of a subject that the server handles itself. */
export type ServedHandlers<Subject extends string> = {
  [Name in ServedName & `${Subject}.${string}`]: (
    principal: Principal,
    request: ServedRequest<Name>,
  ) => Promise<ServedResult<Name>>;
};

export const servedEndpoints = (handlers: Partial<ServedHandlers<string>>): Endpoint[] =>
  Object.entries(handlers).map(([name, handler]) => {
    const declaration = SERVED_CALLS[name as ServedName];
    return {
      ...declaration,
      name,
      run: async (principal, body) => handler(principal, decode(declaration.input, body, name) as never),
    };
  });
