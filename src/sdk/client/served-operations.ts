import type { ActResult, Outcome, Plan, ToolDefinition, UndoReport } from "../../api/actions.js";
import type { CallName } from "../../api/calls.js";
import type { Conversation, Custody } from "../../api/custody.js";
import type { ServedName } from "../../api/served-calls.js";
import { CustodyError } from "../../core/errors.js";

export type Post = <Result>(call: CallName | ServedName, input: unknown) => Promise<Result>;

/** Sends plans to the operations that the server has loaded. A call that brings operations of its own still runs here. */
export async function withServedOperations(local: Custody, post: Post): Promise<Custody> {
  const tools = await post<ToolDefinition[]>("operations.tools", {});
  const resume = (id: string, witness?: boolean): Promise<Outcome> => post("operations.resume", { id, witness });

  async function plan(call: ServedName, input: object, witness?: boolean): Promise<Plan> {
    const record = await post<Plan>(call, input);
    return { ...record, apply: () => resume(record.id, witness) };
  }

  const served = (chat: Conversation, conversation = chat.options): Conversation => ({
    ...chat,
    plan: (steps, options) =>
      options?.operations
        ? chat.plan(steps, options)
        : plan("operations.plan", { ...options, conversation, steps }, options?.witness ?? true),
    act: (step, options) =>
      options?.operations
        ? chat.act(step, options)
        : post<ActResult>("operations.act", { ...options, conversation, step }),
    async propose(options) {
      if (options?.operations) return chat.propose(options);
      throw new CustodyError(
        "invalid-input",
        "propose runs in this process. Pass it, or connectCustody, the operations.",
      );
    },
  });

  return {
    ...local,
    conversation: (options) => served(local.conversation(options)),
    incidents: {
      ...local.incidents,
      undoActions: (id, options) => post<UndoReport>("operations.undoIncident", { ...options, id }),
    },
    actions: {
      ...local.actions,
      tools: () => structuredClone(tools),
      plan: (steps, options) =>
        options?.operations ? local.actions.plan(steps, options) : plan("operations.direct", { ...options, steps }),
      resume: (id, options) => (options?.operations ? local.actions.resume(id, options) : resume(id)),
      undo: (id, options) => post("operations.undo", { ...options, id }),
      recover: (options = {}) => post("operations.recover", options),
    },
  };
}
