import type { Call } from "../api/calls.js";
import type { UserExport, UserOptions } from "../api/users.js";

// The console imports this, so it must bring in no schema: zod tries `eval`, which the page forbids.

export async function exportWhole(call: Call, options: UserOptions): Promise<UserExport> {
  let { next, ...whole } = await call("user.export", options);
  while (next !== null) {
    const page = await call("user.export", { ...options, after: next });
    whole.memories.push(...page.memories);
    whole.messages.push(...page.messages);
    next = page.next;
  }
  return whole;
}
