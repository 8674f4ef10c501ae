import type { Call } from "../api/calls.js";
import type { User } from "../api/custody.js";
import type { Host } from "../api/operations.js";
import type { UserOptions } from "../api/users.js";
import { methodsOf } from "./methods.js";
import { emptyHostReceipts } from "./operations/receipts.js";
import { exportWhole } from "./user-export.js";

export function userOver(call: Call, given: UserOptions, host: Host | undefined): User {
  // Both fields even if one is missing, so that a request's body, passed on as an input, can never supply it.
  const options = { ...given, scope: given?.scope, user: given?.user };
  const methods = methodsOf(call, "user", options);
  return {
    ...methods,
    export: () => exportWhole(call, options),
    erase: async (input) => emptyHostReceipts(host, await methods.erase(input)),
  };
}
