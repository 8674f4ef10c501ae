import { on } from "node:events";
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { BLOCK_SIZE, type Block, hashBlock } from "../../ledger/blocks.js";
import { type Reader, yieldToEventLoop } from "../database.js";
import { readLeaves } from "./tree.js";

/** Below this many blocks, starting threads costs more than it saves. */
const WORTH_THREADS = 256;
const MOST_THREADS = 4;
const BLOCKS_A_TASK = 32;
const TASKS_AHEAD = 4;

/** Entries are never changed, so the threads need not share the caller's snapshot. */
async function* onThreads(file: string, count: number): AsyncGenerator<Block | undefined> {
  const script = createRequire(import.meta.url).resolve("#block-worker");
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

/** The first `count` blocks of the ledger, hashed, in order. */
export async function* hashedBlocks(reader: Reader, count: number): AsyncGenerator<Block | undefined> {
  if (reader.file !== undefined && count >= WORTH_THREADS) return yield* onThreads(reader.file, count);
  const read = (block: number): Promise<string[]> => readLeaves(reader, block * BLOCK_SIZE, (block + 1) * BLOCK_SIZE);
  for (let block = 0; block < count; block++) {
    yield hashBlock(await read(block));
    await yieldToEventLoop();
  }
}
