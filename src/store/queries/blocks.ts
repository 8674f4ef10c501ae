import { BLOCK_SIZE, type Block, hashBlock } from "../../ledger/blocks.js";
import { type Reader, yieldToEventLoop } from "../database.js";
import { readLeaves } from "./tree.js";

/** The first `count` blocks of the ledger, hashed, in order. */
export async function* hashedBlocks(reader: Reader, count: number): AsyncGenerator<Block | undefined> {
  const faster = reader.hashBlocks?.(count);
  if (faster) return yield* faster;
  const read = (block: number): Promise<string[]> => readLeaves(reader, block * BLOCK_SIZE, (block + 1) * BLOCK_SIZE);
  for (let block = 0; block < count; block++) {
    yield hashBlock(await read(block));
    await yieldToEventLoop();
  }
}
