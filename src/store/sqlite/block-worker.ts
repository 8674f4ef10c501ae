import { dirname } from "node:path";
import { parentPort, workerData } from "node:worker_threads";
import { readBlock } from "../queries/blocks.js";
import { SqliteConnection } from "./connection.js";

const file = workerData as string;
const reader = new SqliteConnection(file, dirname(file), { readonly: true, fileMustExist: true });

parentPort?.on("message", async (blocks: number[]) => {
  const hashed = [];
  for (const block of blocks) hashed.push(await readBlock(reader, block));
  parentPort?.postMessage(hashed);
});
