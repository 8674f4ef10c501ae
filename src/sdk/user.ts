import type { Call } from "../api/calls.js";
import type { User } from "../api/custody.js";
import type { UserOptions } from "../api/users.js";
import { methodsOf } from "./methods.js";
import { exportWhole } from "./user-export.js";

export function userOver(call: Call, given: UserOptions): User {
  // Both fields even if one is missing, so that a request's body, passed on as an input, can never supply it.
  const options = { ...given, scope: given?.scope, user: given?.user };
  return { ...methodsOf(call, "user", options), export: () => exportWhole(call, options) };
}
