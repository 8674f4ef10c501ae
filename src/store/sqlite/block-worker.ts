import { parentPort, workerData } from "node:worker_threads";
import Sqlite from "better-sqlite3";
import { BLOCK_SIZE, hashBlock } from "../../ledger/blocks.js";

const database = new Sqlite(workerData as string, { readonly: true, fileMustExist: true });
const select = database.prepare("SELECT body FROM ledger WHERE id >= ? AND id < ? ORDER BY id").pluck();

parentPort?.on("message", (blocks: number[]) => {
  parentPort?.postMessage(
    blocks.map((block) => hashBlock(select.all(block * BLOCK_SIZE, (block + 1) * BLOCK_SIZE) as string[])),
  );
});
