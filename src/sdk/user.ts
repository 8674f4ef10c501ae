import type { Call } from "../api/calls.js";
import type { User } from "../api/custody.js";
import type { UserExport, UserOptions } from "../api/users.js";
import { methodsOf } from "./methods.js";

async function exportWhole(call: Call, options: UserOptions): Promise<UserExport> {
  let { next, ...whole } = await call("user.export", options);
  while (next !== null) {
    const page = await call("user.export", { ...options, after: next });
    whole.memories.push(...page.memories);
    whole.messages.push(...page.messages);
    next = page.next;
  }
  return whole;
}

export function userOver(call: Call, given: UserOptions): User {
  // Both fields even if one is missing, so that a request's body, passed on as an input, can never supply it.
  const options = { ...given, scope: given?.scope, user: given?.user };
  return { ...methodsOf(call, "user", options), export: () => exportWhole(call, options) };
}
