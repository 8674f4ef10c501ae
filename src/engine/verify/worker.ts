import { dirname } from "node:path";
import { parentPort, workerData } from "node:worker_threads";
import { SqliteConnection } from "../../store/sqlite/connection.js";
import { onEachBlock, type Task } from "./block-tasks.js";
import { Fault } from "./fault.js";

const { file, task } = workerData as { file: string; task: Task };
const reader = new SqliteConnection(file, dirname(file), { readonly: true, fileMustExist: true });

/** Ends with `undefined` at a block that seems faulty. The caller looks at that itself. */
async function resultsFor(start: number, end: number): Promise<unknown[]> {
  const results: unknown[] = [];
  try {
    for await (const result of onEachBlock(reader, task, start, end)) results.push(result);
  } catch (error) {
    if (!(error instanceof Fault || error instanceof SyntaxError)) throw error;
    results.push(undefined);
  }
  return results;
}

// One after another, since the caller takes the answers in the order of its requests.
let last = Promise.resolve();
parentPort?.on("message", ([start, end]: [number, number]) => {
  last = last.then(async () => parentPort?.postMessage(await resultsFor(start, end)));
});
