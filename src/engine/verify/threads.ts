import { on } from "node:events";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { BLOCK_SIZE } from "../../ledger/blocks.js";
import type { Reader } from "../../store/database.js";
import type { Results, Task } from "./block-tasks.js";

/** Below this many entries, starting threads costs more than it saves. */
const WORTH_THREADS: Record<Task, number> = { hash: 65_536, rows: 16_384 };
const MOST_THREADS = 4;
const ENTRIES_A_REQUEST = 32 * BLOCK_SIZE;
const REQUESTS_AHEAD = 4;

async function* shareOut<T extends Task>(
  script: string,
  workerData: { file: string; task: T },
  size: number,
): AsyncGenerator<Results[T] | undefined> {
  const threads = Array.from({ length: Math.min(MOST_THREADS, availableParallelism()) }, () => {
    const resourceLimits = workerData.task === "hash" ? { maxYoungGenerationSizeMb: 8 } : {};
    const worker = new Worker(script, { workerData, execArgv: [], resourceLimits });
    return { worker, answers: on(worker, "message") };
  });
  const threadFor = (request: number): (typeof threads)[number] =>
    threads[request % threads.length] as (typeof threads)[number];
  const requests = Math.ceil(size / ENTRIES_A_REQUEST);
  try {
    for (let request = 0, sent = 0; request < requests; request++) {
      for (; sent < Math.min(requests, request + REQUESTS_AHEAD * threads.length); sent++) {
        const start = sent * ENTRIES_A_REQUEST;
        threadFor(sent).worker.postMessage([start, Math.min(start + ENTRIES_A_REQUEST, size)]);
      }
      yield* ((await threadFor(request).answers.next()).value as [(Results[T] | undefined)[]])[0];
    }
  } finally {
    await Promise.all(threads.map(({ worker }) => worker.terminate()));
  }
}

/** An application's bundle does not have it. */
function findScript(): string | undefined {
  try {
    const script = createRequire(import.meta.url).resolve("#verify-worker");
    // Some bundlers answer with a module's number.
    return typeof script === "string" && existsSync(script) ? script : undefined;
  } catch {
    return undefined;
  }
}

/**
 * A task's result for each block of the first `size` entries, in order, where threads can help. They do not share the
 * caller's snapshot: entries never change, but a thread may see rows as a later review or erasure left them.
 */
export function onThreads<T extends Task>(
  { file }: Reader,
  task: T,
  size: number,
): AsyncGenerator<Results[T] | undefined> | undefined {
  if (file === undefined || size < WORTH_THREADS[task]) return undefined;
  const script = findScript();
  return script === undefined ? undefined : shareOut(script, { file, task }, size);
}
