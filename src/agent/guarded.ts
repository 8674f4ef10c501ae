import type { ActResult } from "../api/actions.js";
import type { Guard, Operation } from "../api/operations.js";
import { guardTool } from "../sdk/operations/define.js";

/** One call of one of the host's tools. */
export interface Execution {
  /** Returns what a repeat should be told. */
  execute(): Promise<unknown>;
  /**
   * Asked once `execute` has ended, with its error if it threw. A reason means that the tool has not done its work and
   * may be called again, as when it waits for a person.
   */
  whyNotDone?(error?: unknown): string | undefined | Promise<string | undefined>;
}

/** Runs the call as a plan. The outcome comes back only if the tool's own result must not be used. */
export async function runGuarded(
  tool: string,
  guard: Guard,
  { execute, whyNotDone }: Execution,
  act: (operation: Operation) => Promise<ActResult>,
): Promise<ActResult | undefined> {
  let ended: { result?: unknown; error?: unknown } | undefined;
  const apply: Operation["apply"] = async () => {
    ended = await execute().then(
      (result) => ({ result }),
      (error: unknown) => ({ error }),
    );
    const refused = await whyNotDone?.(ended.error);
    if (refused) return { refused };
    if ("error" in ended) throw ended.error;
    return ended;
  };
  const outcome = await act({ ...(guardTool(tool, guard, execute) as Operation), apply });
  if (ended && "error" in ended) throw ended.error;
  return ended ? undefined : outcome;
}
