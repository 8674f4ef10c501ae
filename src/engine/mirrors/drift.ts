import { type Entry, fromRuns } from "../../ledger/entries.js";
import { type Reader, readHead, yieldToEventLoop } from "../../store/database.js";
import { STATUS_CHANGES } from "../../store/ledger-index.js";
import type { MirrorRow } from "../../store/mirror-tables.js";
import { readStatusChanges } from "../../store/queries/history.js";
import * as outbox from "../../store/queries/outbox.js";
import type { Rules } from "../../store/queries/rules.js";
import type { HeadRow } from "../../store/tables.js";
import { hasOtherText, readTrackedTexts } from "./texts.js";

// Writers know nothing of mirrors. What a mirror is owed is worked out afterwards, from the ledger past its cursor.

/** The entries that name the stored memories whose status they change. */
const NAMED_CHANGES = ["review", "hiding"];
/** All the entries that can change one. A redaction comes with its erasure. */
const CHANGES = STATUS_CHANGES.filter((type) => type !== "redaction");
const NODES_AT_ONCE = 5000;

export interface Drift {
  head: HeadRow;
  /** When the first thing happened that may have changed a status. Absent if nothing has. */
  since: number | undefined;
  /** The memories whose rows are out of date, a page at a time. */
  pages(scopes?: outbox.Scopes): AsyncGenerator<number[]>;
}

function* ranges(after: number, through: number): Generator<outbox.Suspects> {
  for (let start = after; start < through; start += NODES_AT_ONCE)
    yield { after: start, through: Math.min(start + NODES_AT_ONCE, through) };
}

function* batches(ids: readonly number[]): Generator<outbox.Suspects> {
  for (let start = 0; start < ids.length; start += NODES_AT_ONCE) yield ids.slice(start, start + NODES_AT_ONCE);
}

const namedIn = ({ change = {} }: Entry): number[] => [
  ...fromRuns(change.held),
  ...[...(change.hidden ?? []), ...(change.restored ?? [])].map(([memory]) => memory),
];

async function suspectsOf(
  reader: Reader,
  from: number,
  to: number,
  changes: Entry[],
  expired: number[],
): Promise<outbox.Suspects[]> {
  if (from === 0 || changes.some(({ type }) => !NAMED_CHANGES.includes(type))) return [...ranges(0, to)];
  const older = new Set([...changes.flatMap(namedIn), ...expired]);
  for (const changed of [...ranges(from, to), ...batches([...older])])
    for (const id of await outbox.readRivalIds(reader, changed)) older.add(id);
  return [...batches([...older].filter((id) => id <= from)), ...ranges(from, to)];
}

/** Reads under no lock. The head is read first, so whatever changes meanwhile is looked at again next time. */
export async function driftOf(reader: Reader, rules: Rules, mirror: MirrorRow, now: number): Promise<Drift> {
  const head = await readHead(reader);
  const changes = mirror.nodes === 0 ? [] : await readStatusChanges(reader, CHANGES, mirror.entries - 1, head.size - 1);
  const written = await outbox.firstMemoryTime(reader, mirror.nodes);
  const expired = await outbox.readExpired(reader, mirror.expired_through, now);
  const changed = changes[0] ? Date.parse(changes[0].time) : Infinity;
  const first = Math.min(written ?? Infinity, changed, expired[0]?.[1] ?? Infinity);
  const since = first === Infinity ? undefined : Math.max(first, mirror.attached);
  return {
    head,
    since,
    async *pages(scopes = outbox.scopesOf(mirror)) {
      if (since === undefined) return;
      const expiredIds = expired.map(([id]) => id);
      const given = new Set<number>();
      for (const suspects of await suspectsOf(reader, mirror.nodes, head.nodes, changes, expiredIds)) {
        const drifted = await outbox.readDrifted(reader, mirror.name, scopes, suspects);
        const beside = await outbox.readCopiesBeside(reader, mirror.name, scopes, suspects);
        const reworded =
          beside.length > 0 ? (await readTrackedTexts(reader, rules, mirror, beside)).filter(hasOtherText) : [];
        // A copy can lie beside the suspects of several pages.
        const ids = [...new Set([...drifted, ...reworded.map(({ id }) => id)])].filter((id) => !given.has(id));
        for (const { id } of reworded) given.add(id);
        if (ids.length > 0) yield ids;
        await yieldToEventLoop();
      }
    },
  };
}
