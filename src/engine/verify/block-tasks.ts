import { BLOCK_SIZE, type Block, hashBlock } from "../../ledger/blocks.js";
import { type Reader, yieldToEventLoop } from "../../store/database.js";
import { readLeaves } from "../../store/queries/tree.js";
import { type BlockRows, checkBlockRows } from "./block-rows.js";

export interface Results {
  hash: Block | undefined;
  rows: BlockRows;
}
export type Task = keyof Results;

/** The work on a block of entries that needs no other block, and so can be shared among threads. */
const TASKS: { [T in Task]: (leaves: string[], start: number, reader: Reader) => Results[T] | Promise<Results[T]> } = {
  hash: hashBlock,
  rows: checkBlockRows,
};

/** Does a task for each block of the entries in `[start, end)`, in order. */
export async function* onEachBlock<T extends Task>(
  reader: Reader,
  task: T,
  start: number,
  end: number,
): AsyncGenerator<Results[T]> {
  for (let at = start; at < end; at += BLOCK_SIZE) {
    yield await TASKS[task](await readLeaves(reader, at, Math.min(at + BLOCK_SIZE, end)), at, reader);
    await yieldToEventLoop();
  }
}
