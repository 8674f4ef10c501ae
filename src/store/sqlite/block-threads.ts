import { on } from "node:events";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import type { Block } from "../../ledger/blocks.js";
import { SqliteConnection } from "./connection.js";

/** Below this many blocks, starting threads costs more than it saves. */
const WORTH_THREADS = 256;
const MOST_THREADS = 4;
const BLOCKS_A_TASK = 32;
const TASKS_AHEAD = 4;

/** Entries are never changed, so the threads need not share the caller's snapshot. */
async function* onThreads(script: string, file: string, count: number): AsyncGenerator<Block | undefined> {
  const threads = Array.from({ length: Math.min(MOST_THREADS, availableParallelism()) }, () => {
    const worker = new Worker(script, {
      workerData: file,
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: 8 },
    });
    return { worker, answers: on(worker, "message") };
  });
  const threadFor = (task: number): (typeof threads)[number] =>
    threads[task % threads.length] as (typeof threads)[number];
  const tasks = Math.ceil(count / BLOCKS_A_TASK);
  try {
    for (let task = 0, sent = 0; task < tasks; task++) {
      for (; sent < Math.min(tasks, task + TASKS_AHEAD * threads.length); sent++) {
        const first = sent * BLOCKS_A_TASK;
        threadFor(sent).worker.postMessage(
          Array.from({ length: Math.min(BLOCKS_A_TASK, count - first) }, (_, i) => first + i),
        );
      }
      yield* ((await threadFor(task).answers.next()).value as [(Block | undefined)[]])[0];
    }
  } finally {
    await Promise.all(threads.map(({ worker }) => worker.terminate()));
  }
}

/** An application's bundle does not have it. */
function findScript(): string | undefined {
  try {
    const script = createRequire(import.meta.url).resolve("#block-worker");
    // Some bundlers answer with a module's number.
    return typeof script === "string" && existsSync(script) ? script : undefined;
  } catch {
    return undefined;
  }
}

/** A connection to a file that other threads can open too. */
export class ThreadedReader extends SqliteConnection {
  hashBlocks(count: number): AsyncIterable<Block | undefined> | undefined {
    const script = count >= WORTH_THREADS ? findScript() : undefined;
    return script === undefined ? undefined : onThreads(script, this.native.name, count);
  }
}
