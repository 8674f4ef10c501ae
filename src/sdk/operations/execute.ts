import type { Ending, Work } from "../../api/action-calls.js";
import type { Host } from "../../api/operations.js";
import { TIMED_OUT, withDeadline } from "../../platform/deadline.js";
import type { Catalog } from "./catalog.js";
import { type Decoded, NEVER_ABORTS } from "./check.js";
import { decodeInput } from "./decode.js";
import { perform } from "./perform.js";
import { PreviewChanged } from "./previews.js";
import { drive, errorProblem, problemOf, problemsIn, type Routine, Stop, stopIfAny, wait } from "./routine.js";

export const ABORTED: Ending = { status: "aborted" };

/** Decodes what the store holds, never what the caller remembers: that is what was approved. */
async function decodeSteps({ operations }: Catalog, work: Work): Promise<Decoded[]> {
  const steps: Decoded[] = [];
  for (const [index, { op, input }] of work.steps.entries()) {
    const operation = operations.get(op) as Decoded["operation"];
    const { decoded, faults } = await decodeInput(operation, input);
    stopIfAny(problemsIn(index, "malformed", faults));
    if (work.undoes === null) stopIfAny(problemsIn(index, "invalid", await operation.validate?.(decoded?.value)));
    steps.push({ operation, input: decoded?.value });
  }
  return steps;
}

function stopped(error: unknown): Ending {
  if (!(error instanceof Stop)) return { status: "failed", problems: [errorProblem(null, error)] };
  const { problems } = error;
  return error instanceof PreviewChanged
    ? { status: "needs_review", problems, previews: error.previews }
    : { status: "refused", problems };
}

/** Asks the receipt what happened. Where there is none, it leaves one that no slow worker can get past. */
export async function fence(host: Host, key: string): Promise<Ending> {
  const receipt = await host.transaction((tx) => host.claim(tx, key, JSON.stringify(ABORTED)));
  return receipt === undefined ? ABORTED : (JSON.parse(receipt) as Ending);
}

async function inTransaction(host: Host, work: Work, steps: Decoded[]): Promise<Ending> {
  let committing = false;
  function* receipted(tx: unknown): Routine<Ending> {
    committing = false;
    const earlier = yield* wait(host.claim(tx, work.key, JSON.stringify({ status: "unknown" })));
    if (earlier !== undefined) return JSON.parse(earlier) as Ending;
    const effects = yield* perform(work, steps, { host, tx, signal: NEVER_ABORTS });
    const ending: Ending = { status: "applied", effects };
    yield host.record(tx, work.key, JSON.stringify(ending));
    committing = true;
    return ending;
  }
  try {
    return await host.transaction((tx) => drive(receipted(tx)));
  } catch (error) {
    if (!committing) return stopped(error);
    // A commit that reports an error may still have gone through.
    const found = await fence(host, work.key);
    return found.status === "aborted" ? stopped(error) : found;
  }
}

export const lostTouch = (why: string): Ending => ({ status: "unknown", problems: [problemOf(0, "error", why)] });

async function outside(work: Work, steps: Decoded[], onLate: (ending: Ending) => void): Promise<Ending> {
  const controller = new AbortController();
  let sent = false;
  const writing = (): void => {
    controller.signal.throwIfAborted();
    sent = true;
  };
  const attempt = (async (): Promise<Ending> => {
    try {
      return { status: "applied", effects: await drive(perform(work, steps, { signal: controller.signal, writing })) };
    } catch (error) {
      return sent && !(error instanceof Stop) ? lostTouch(errorProblem(0, error).message) : stopped(error);
    }
  })();
  const ending = await withDeadline(work.remaining, attempt);
  if (ending !== TIMED_OUT) return ending;
  const silence = `No answer came within ${work.remaining} ms.`;
  controller.abort(new Error(silence));
  if (!sent) return stopped(new Error(silence));
  void attempt.then(onLate);
  return lostTouch(silence);
}

/** Runs a plan whose intent this process recorded. It throws only if the host cannot say whether it committed. */
export async function execute(catalog: Catalog, work: Work, onLate: (ending: Ending) => void): Promise<Ending> {
  let steps: Decoded[];
  try {
    steps = await decodeSteps(catalog, work);
  } catch (error) {
    return stopped(error);
  }
  return work.external ? outside(work, steps, onLate) : inTransaction(catalog.host as Host, work, steps);
}
