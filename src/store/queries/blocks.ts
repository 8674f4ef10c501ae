import { BLOCK_SIZE, type Block, hashBlock } from "../../ledger/blocks.js";
import { type Reader, yieldToEventLoop } from "../database.js";
import { readLeaves } from "./tree.js";

export const readBlock = async (reader: Reader, block: number): Promise<Block | undefined> =>
  hashBlock(await readLeaves(reader, block * BLOCK_SIZE, (block + 1) * BLOCK_SIZE));

/** The first `count` blocks of the ledger, hashed, in order. */
export async function* hashedBlocks(reader: Reader, count: number): AsyncGenerator<Block | undefined> {
  const faster = reader.hashBlocks?.(count);
  if (faster) return yield* faster;
  for (let block = 0; block < count; block++) {
    yield await readBlock(reader, block);
    await yieldToEventLoop();
  }
}
