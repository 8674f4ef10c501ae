import { CustodyError } from "../../core/errors.js";
import { type Embeddable, readEmbeddable, readEmbedder } from "../../store/queries/vectors.js";
import type { Transaction } from "../../store/transaction.js";
import { type EmbedderRow, embedder, vector } from "../../store/vector-tables.js";

export interface Embedded {
  memory: Embeddable;
  /** Empty if it was passed over. */
  vectors: Int8Array[];
}

export interface Batch {
  name: string;
  /** The store's embedder when the memories were read. */
  before: EmbedderRow | undefined;
  items: readonly Embedded[];
  /** The new cursor. Absent for a second try at memories that were passed over. */
  through?: number;
}

export const displaced = (name: string, by: string): CustodyError =>
  new CustodyError(
    "embedder-failed",
    `The store's vectors are from the embedder ${by}, and not from ${name}, so recall here matches by words only. ` +
      "Give every process the same embedder.",
  );

function startedAnew(name: string, old: EmbedderRow | undefined): EmbedderRow {
  const serial = old?.last_serial ?? 0;
  return { id: 1, name, dimensions: 0, noise: null, through: 0, base_serial: serial, last_serial: serial, removals: 0 };
}

/** Stores one batch, less whatever has been erased or rewritten since it was read. Returns how many got a vector. */
export async function putBatch(tx: Transaction, { name, before, items, through }: Batch): Promise<number> {
  const stored = await readEmbedder(tx);
  if (stored && stored.name !== name && stored.name !== before?.name) throw displaced(name, stored.name);
  const state = stored?.name === name ? stored : startedAnew(name, stored);
  // The cursor that this batch follows is gone if the embedder has been changed, and changed back.
  if (before?.name === name && (before.base_serial !== state.base_serial || before.through > state.through)) return 0;
  const ids = items.map(({ memory }) => memory.id);
  const current = new Map((await readEmbeddable(tx, ids)).map((memory) => [memory.id, memory]));
  let embedded = 0;
  for (const { memory, vectors } of items) {
    const { id, scope, owner, text, key } = memory;
    const now = current.get(id);
    const [first] = vectors;
    state.dimensions ||= first?.length ?? 0;
    const isGood = first?.length === state.dimensions && now?.text === text && now.key === key;
    // Another process may have been here first.
    if (!now || (through === undefined ? !isGood : id <= state.through)) continue;
    const data = isGood ? Buffer.concat(vectors.map(({ buffer }) => Buffer.from(buffer))).toString("base64") : null;
    tx.put(vector, id, { id, scope, owner, serial: isGood ? ++state.last_serial : null, data });
    if (isGood) embedded++;
  }
  tx.put(embedder, 1, { ...state, through: Math.max(state.through, through ?? 0) });
  return embedded;
}
