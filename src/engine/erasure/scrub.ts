import { setTimeout as sleep } from "node:timers/promises";
import { unindexSome } from "../../store/queries/erasure.js";
import { readSetting } from "../../store/queries/records.js";
import type { Store } from "../../store/store.js";
import type { Transaction } from "../../store/transaction.js";

const UNSCRUBBED = "unscrubbed";
const UNINDEXED_AT_ONCE = 100;
/** Milliseconds in which other processes can take the lock. */
const PAUSE = 5;

/** Stored with the erasure, so that a later sweep finishes a scrub that did not. */
export const oweScrub = (tx: Transaction, entry: number): void => tx.putSetting(UNSCRUBBED, entry);

/** Clears the search index and the database's files of what erasures deleted, if that is still owed. */
export async function scrubIfOwed(store: Store): Promise<boolean> {
  const owed = await readSetting<number | null>(store.reader, UNSCRUBBED);
  if (!owed) return true;
  while (await store.commit({ alone: true, run: (tx) => unindexSome(tx, UNINDEXED_AT_ONCE) })) await sleep(PAUSE);
  if (!(await store.database.scrub())) return false;
  await store.commit({
    async run(tx) {
      if ((await readSetting(tx, UNSCRUBBED)) === owed) tx.putSetting(UNSCRUBBED, null);
    },
  });
  return true;
}
