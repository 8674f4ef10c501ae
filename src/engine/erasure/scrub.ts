import { setTimeout as sleep } from "node:timers/promises";
import type { ErasureReceipt } from "../../api/incidents.js";
import { messageOf } from "../../core/errors.js";
import { DAY } from "../../core/time.js";
import { type DatabaseFiles, type Reader, whenFree } from "../../store/database.js";
import { unindexSome } from "../../store/queries/erasure.js";
import { readSetting } from "../../store/queries/records.js";
import type { Store } from "../../store/store.js";
import type { Transaction } from "../../store/transaction.js";

/** The entry of the newest erasure that the index and the files are still to be cleared of. */
const UNSCRUBBED = "unscrubbed";
const LAST_REWRITE = "last-rewrite";

interface Rewrite {
  at: number;
  /** Milliseconds, or null if it is under way or failed. */
  took: number | null;
}

const UNINDEXED_AT_ONCE = 100;
/** Milliseconds in which other processes can take the lock. */
const PAUSE = 5;
/** Files of up to this many bytes are rewritten too quickly for writers to mind. */
const SMALL = 16_000_000;
const RETRY_AFTER = DAY / 24;

const ON_A_SERVER =
  "The text is deleted, and is in no later dump. PostgreSQL keeps the dead rows in its files until their space is " +
  "used again, and in its write-ahead log for as long as that is retained.";
const DEFERRED =
  "The text is deleted, but can still be read from the store's files. They are rewritten within a day, by a running " +
  "writer or by a sweep.";
const failed = (error: unknown): string =>
  `Erased text can still be read from the store's files. ${messageOf(error)} The next sweep tries again.`;

/** Stored with the erasure, so that any later writer finishes what this one did not. */
export const markUnscrubbed = (tx: Transaction, entry: number): void => tx.putSetting(UNSCRUBBED, entry);

const readPending = async (reader: Reader): Promise<number | undefined> =>
  (await readSetting<number | null>(reader, UNSCRUBBED)) ?? undefined;

/** Takes all erased memories out of the search index. Returns the pending erasure that this holds good for. */
async function unindex(store: Store): Promise<number | undefined> {
  const run = async (tx: Transaction): Promise<{ more: boolean; pending: number | undefined }> => ({
    more: await unindexSome(tx, UNINDEXED_AT_ONCE),
    pending: await readPending(tx),
  });
  for (;;) {
    const { more, pending } = await store.commit({ alone: true, run });
    if (!more) return pending;
    await sleep(PAUSE);
  }
}

const noteRewrite = (tx: Transaction, took: number | null): void =>
  tx.putSetting(LAST_REWRITE, { at: tx.now, took } satisfies Rewrite);

/** Erasures in a row would otherwise keep the writers of a large store paused without a break. */
async function letWritersCatchUp(store: Store, files: DatabaseFiles): Promise<void> {
  const last = await readSetting<Rewrite>(store.reader, LAST_REWRITE);
  if (!last?.took || (await files.size()) <= SMALL) return;
  await sleep(Math.max(0, last.took - Math.max(0, store.clock() - last.at)));
}

/** False if another process is rewriting the files, which may well leave nothing to do. */
async function tryScrub(store: Store): Promise<boolean> {
  const { files } = store.database;
  if ((await readPending(store.reader)) === undefined) return true;
  if (files) await letWritersCatchUp(store, files);
  const pending = await unindex(store);
  if (pending === undefined) return true;
  if (files) await store.commit({ run: (tx) => noteRewrite(tx, null) });
  const start = performance.now();
  if (files && !(await files.rewrite())) return false;
  const took = Math.ceil(performance.now() - start);
  await store.commit({
    async run(tx) {
      if (files) noteRewrite(tx, took);
      if ((await readPending(tx)) === pending) tx.putSetting(UNSCRUBBED, null);
    },
  });
  return true;
}

const runs = new WeakMap<Store, { latest: Promise<unknown>; started: boolean }>();

/** A run that is under way may have missed the caller's erasure, so all who come meanwhile share the next. */
function scrub(store: Store): Promise<unknown> {
  const before = runs.get(store);
  if (before && !before.started) return before.latest;
  const start = (): Promise<unknown> => {
    run.started = true;
    return whenFree(() => tryScrub(store));
  };
  const run = { latest: Promise.resolve(before?.latest).then(start, start), started: false };
  runs.set(store, run);
  return run.latest;
}

const isCheap = async ({ database: { files } }: Store): Promise<boolean> => !files || (await files.size()) <= SMALL;

/** `retryAfter` is how long after a failed rewrite the next is due. */
async function scrubIfDue(store: Store, retryAfter: number): Promise<void> {
  if ((await readPending(store.reader)) === undefined) return;
  const last = await readSetting<Rewrite>(store.reader, LAST_REWRITE);
  const interval = (await isCheap(store)) ? 0 : DAY;
  const wait = last?.took === null ? retryAfter : interval;
  // A clock that was set back must not put it off.
  if (!last || Math.abs(store.clock() - last.at) >= wait) await scrub(store);
}

/** What a writer does unasked, so that nothing depends on a sweep. */
export const scrubInBackground = (store: Store): Promise<void> => scrubIfDue(store, RETRY_AFTER);

/** Returns the warnings. */
export const scrubInSweep = (store: Store): Promise<string[]> =>
  scrubIfDue(store, 0).then(
    () => [],
    (error: unknown) => [failed(error)],
  );

/** Clears up after an erasure that is committed, and says for its receipt how far that went. */
export async function scrubAfterErasure(
  store: Store,
  { byId, entry }: { byId: boolean; entry: number | null },
): Promise<Pick<ErasureReceipt, "scrubbed" | "warnings">> {
  try {
    if (byId && !(await isCheap(store))) {
      const scrubbed = (await unindex(store)) === undefined;
      return { scrubbed, warnings: scrubbed ? [] : [DEFERRED] };
    }
    await scrub(store);
  } catch (error) {
    return { scrubbed: false, warnings: [failed(error)] };
  }
  if (store.database.files) return { scrubbed: true, warnings: [] };
  return { scrubbed: false, warnings: entry === null ? [] : [ON_A_SERVER] };
}
