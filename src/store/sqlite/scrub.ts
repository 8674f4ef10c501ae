import { once } from "node:events";
import { closeSync, fstatSync, openSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";

export interface ScrubOrder {
  file: string;
  descriptor: number;
  timeout: number;
}

/** Closing a file drops every lock that the process holds on it, SQLite's too. So these stay open while it exists. */
const descriptors = new Set<number>();

function descriptorOf(file: string): number {
  const { dev, ino } = statSync(file, { bigint: true });
  for (const descriptor of descriptors) {
    const held = fstatSync(descriptor, { bigint: true });
    if (held.dev === dev && held.ino === ino) return descriptor;
  }
  const descriptor = openSync(file, "r+");
  descriptors.add(descriptor);
  return descriptor;
}

let running = 0;

function closeRemoved(): void {
  for (const descriptor of descriptors) {
    if (fstatSync(descriptor).nlink === 0 && descriptors.delete(descriptor)) closeSync(descriptor);
  }
}

/** Clears the file and its journal of deleted rows, on another thread so that other calls go on. */
export async function scrubFile(file: string, timeout: number): Promise<boolean> {
  if (running++ === 0) closeRemoved();
  try {
    const workerData: ScrubOrder = { file, descriptor: descriptorOf(file), timeout };
    const worker = new Worker(createRequire(import.meta.url).resolve("#scrubber"), { workerData, execArgv: [] });
    return (await once(worker, "exit"))[0] === 0;
  } catch {
    // The erasure itself is committed. Its receipt says that this is still owed, and a sweep tries again.
    return false;
  } finally {
    running--;
  }
}
