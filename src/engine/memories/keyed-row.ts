import type { Attribution } from "../../core/attribution.js";
import { spellingsOf } from "../../core/keys.js";
import { hasFormat1Memories, hasValues, readFutureValue } from "../../store/queries/keyed.js";
import type { Store } from "../../store/store.js";
import type { MemoryRow } from "../../store/tables.js";
import type { Transaction } from "../../store/transaction.js";
import { keyDigest, rowFor, type Text, type WriteContext } from "./writes.js";

/**
 * A keyed value that was written while a clock was ahead is dated in the future. One that was said after it takes the
 * same place, where commit order makes it the newer.
 */
async function placedAfterMisdated(tx: Transaction, row: MemoryRow): Promise<MemoryRow> {
  if (row.key_digest === null || tx.head.latest_clock <= tx.now || row.at > tx.now) return row;
  const future = await readFutureValue(tx, row.key_digest, tx.now);
  return future && row.at >= (future.said_by ?? tx.now) ? { ...row, at: future.at } : row;
}

/** It cannot change while a store is open, so it is read once. */
const holdsFormat1 = new WeakMap<Store, boolean>();

/**
 * Format 1 made a key's digest from its exact spelling, and the ledger commits to that digest. So a new value joins
 * the spelling that has values already.
 */
async function digestInUse(writing: WriteContext, attribution: Attribution, key = ""): Promise<string | undefined> {
  const { store, tx } = writing;
  const spellings = spellingsOf(key);
  if (spellings.length === 1) return undefined;
  if (!holdsFormat1.has(store)) holdsFormat1.set(store, await hasFormat1Memories(tx));
  if (!holdsFormat1.get(store)) return undefined;
  for (const spelling of spellings) {
    const digest = keyDigest(writing, attribution, spelling);
    if (await hasValues(tx, digest)) return digest;
  }
  return undefined;
}

/** The row that a write would have, placed among the values of its key if it has one. It writes nothing. */
export async function keyedRowFor(writing: WriteContext, attribution: Attribution, text: Text): Promise<MemoryRow> {
  const inUse = await digestInUse(writing, attribution, text.key);
  const row = rowFor(writing, attribution, text);
  return placedAfterMisdated(writing.tx, inUse ? { ...row, key_digest: inUse } : row);
}
