import { fstatSync, fsyncSync, readSync, writeSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { workerData } from "node:worker_threads";
import Sqlite from "better-sqlite3";
import { isBusy } from "./errors.js";
import type { ScrubOrder } from "./scrub.js";

// `secure_delete` zeroes a deleted row, but when SQLite rebalances a page it can leave an older copy of the row in
// the page's unallocated middle. VACUUM would clear that, and block every writer while it rewrites the whole file.
// So this zeroes those regions in place. SQLite never reads them (file format, section 1.6).

const { file, descriptor, timeout } = workerData as ScrubOrder;
const deadline = performance.now() + timeout;
/** Writers wait while a checkpoint waits for readers, so each try is short. */
const connect = (): Sqlite.Database => new Sqlite(file, { timeout: 50, fileMustExist: true });
const [locker, checkpointer] = [connect(), connect()];
for (const each of [locker, checkpointer]) each.exec("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON");
const pageSize = locker.pragma("page_size", { simple: true }) as number;
const ZEROS = Buffer.alloc(pageSize);

/** The length of the header of each kind of b-tree page, by its first byte. */
const HEADERS: Record<number, number> = { 2: 12, 5: 12, 10: 8, 13: 8 };
/** Any other page starts with a page number, whose first byte is 0 or 1 below this count. */
const MOST_PAGES = 2 ** 25;
const PAGES_A_READ = 256;

/** The unallocated region of a b-tree page, if anything is left in it. */
function residueIn(page: Buffer): [start: number, end: number] | undefined {
  const header = HEADERS[page[0] as number];
  if (header === undefined) return undefined;
  const [start, end] = [header + 2 * page.readUInt16BE(3), page.readUInt16BE(5)];
  return start < end && end <= pageSize && page.compare(ZEROS, start, end, start, end) !== 0 ? [start, end] : undefined;
}

/** Needs no lock: a page that is clean now cannot regain what has been deleted. The first page holds only the schema. */
function pagesWithResidue(): number[] {
  const positions: number[] = [];
  const chunk = Buffer.alloc(PAGES_A_READ * pageSize);
  for (let position = pageSize, length = chunk.length; length === chunk.length; position += length) {
    length = readSync(descriptor, chunk, 0, chunk.length, position);
    for (let at = 0; at + pageSize <= length; at += pageSize) {
      if (residueIn(chunk.subarray(at, at + pageSize))) positions.push(position + at);
    }
  }
  return positions;
}

function checkpoint(mode: "PASSIVE" | "TRUNCATE"): boolean {
  const [result] = checkpointer.pragma(`wal_checkpoint(${mode})`) as [
    { busy: number; log: number; checkpointed: number },
  ];
  return result.busy === 0 && result.log === result.checkpointed;
}

/** With the write lock held and the whole journal already in the file, nothing else can write to the file. */
function zero(positions: readonly number[]): boolean {
  locker.exec("BEGIN IMMEDIATE");
  try {
    if (!checkpoint("PASSIVE") || fstatSync(descriptor).size >= MOST_PAGES * pageSize) return false;
    const page = Buffer.alloc(pageSize);
    for (const position of positions) {
      const region = readSync(descriptor, page, 0, pageSize, position) === pageSize && residueIn(page);
      if (region) writeSync(descriptor, ZEROS, 0, region[1] - region[0], position + region[0]);
    }
    // Any commit makes the other connections drop their cached pages, which they might otherwise write back.
    locker.exec("PRAGMA user_version = 0; COMMIT");
    return true;
  } finally {
    if (locker.inTransaction) locker.exec("ROLLBACK");
  }
}

async function until(done: () => boolean): Promise<void> {
  for (;;) {
    try {
      if (done()) return;
    } catch (error) {
      if (!isBusy(error)) throw error;
    }
    if (performance.now() > deadline) throw new Error("A reader is still in the way.");
    await sleep(100);
  }
}

const PAGES_A_LOCK = 4000;

try {
  await until(() => checkpoint("TRUNCATE"));
  const positions = pagesWithResidue();
  for (let start = 0; start < positions.length; start += PAGES_A_LOCK) {
    await until(() => zero(positions.slice(start, start + PAGES_A_LOCK)));
    fsyncSync(descriptor);
  }
  await until(() => checkpoint("TRUNCATE"));
} finally {
  locker.close();
  checkpointer.close();
}
