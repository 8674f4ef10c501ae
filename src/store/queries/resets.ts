import { inBatches, type Reader } from "../database.js";
import { type Query, sql } from "../sql.js";

/** The first event that an incident reaches in one context of a conversation. */
export type Taint = [conv: number, node: number];

/** The reset that began the context in which a node was written, or 0. */
export const contextStart = (conv: Query, node: Query): Query =>
  sql`COALESCE((SELECT MAX(r.id) FROM #node r WHERE r.kind = 'reset' AND r.conv = ${conv} AND r.id <= ${node}), 0)`;

/** Where the contexts of some conversations begin and end. */
export class ContextBounds {
  private readonly resets = new Map<number, number[]>();

  /** Reads the resets of those conversations that it does not have yet. */
  async load(reader: Reader, conversations: Iterable<number>): Promise<void> {
    const wanted = [...new Set(conversations)].filter((conv) => !this.resets.has(conv));
    for (const conv of wanted) this.resets.set(conv, []);
    const rows = await inBatches(wanted, (batch) =>
      reader.tuples<Taint>(sql`SELECT conv, id FROM #node WHERE kind = 'reset' AND conv IN ${batch} ORDER BY conv, id`),
    );
    for (const [conv, id] of rows) this.resets.get(conv)?.push(id);
  }

  /** Takes in a reset that may have been written since its conversation was loaded. */
  add(conv: number, reset: number): void {
    const resets = this.resets.get(conv);
    if (resets && reset > (resets.at(-1) ?? 0)) resets.push(reset);
  }

  /** A number that the nodes of one context share, and no others. */
  keyOf(conv: number, node: number): number {
    return this.resets.get(conv)?.[this.countUpTo(conv, node) - 1] ?? -conv;
  }

  /** The reset that ends a node's context. */
  endOf(conv: number, node: number): number {
    return this.resets.get(conv)?.[this.countUpTo(conv, node)] ?? Infinity;
  }

  private countUpTo(conv: number, node: number): number {
    const resets = this.resets.get(conv) ?? [];
    let low = 0;
    for (let high = resets.length; low < high; ) {
      const middle = (low + high) >> 1;
      if ((resets[middle] as number) <= node) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

/** Of these reached events, the first in each context. */
export async function firstTaints(reader: Reader, reached: readonly Taint[]): Promise<Taint[]> {
  const bounds = new ContextBounds();
  await bounds.load(
    reader,
    reached.map(([conv]) => conv),
  );
  const latestFirst = reached.toSorted((a, b) => b[1] - a[1]);
  return [...new Map(latestFirst.map((taint) => [bounds.keyOf(...taint), taint])).values()];
}
