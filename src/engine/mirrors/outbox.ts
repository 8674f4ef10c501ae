import type { Request, Results } from "../../api/calls.js";
import { type Claim, MIRROR_LIMITS, type Task } from "../../api/mirrors.js";
import { formatId, requireId } from "../../core/ids.js";
import { safeText } from "../../core/text/safe-text.js";
import { newSalt } from "../../ledger/digests.js";
import type { Reader } from "../../store/database.js";
import type { CopyRow, MirrorRow } from "../../store/mirror-tables.js";
import * as outbox from "../../store/queries/outbox.js";
import type { Session } from "../../store/session.js";
import type { Store } from "../../store/store.js";
import { claimed, reconsidered, settled } from "./copies.js";
import { driftOf } from "./drift.js";
import { shelfOf } from "./partitions.js";
import { requireMirror } from "./registry.js";
import { readTrackedTexts } from "./texts.js";

/** Entries that change no status move the cursor only once this many have gathered, so that polling writes nothing. */
const IDLE_ENTRIES = 1000;

async function catchUp({ store, caller }: Session, mirror: MirrorRow): Promise<void> {
  const now = store.clock();
  const { head, since, pages } = await driftOf(store.reader, await store.rules(), mirror, now);
  if (since === undefined && head.size - mirror.entries < IDLE_ENTRIES) return;
  for await (const ids of pages()) {
    await store.commit({
      async run(tx) {
        const tracked = await readTrackedTexts(tx, tx.rules, await requireMirror(tx, caller, mirror.name), ids);
        const rows = tracked.map((each) => reconsidered(mirror.name, each, since ?? tx.now, tx.now));
        await outbox.writeCopies(tx, mirror.name, rows);
      },
    });
  }
  await store.commit({ run: (tx) => outbox.moveCursor(tx, mirror, head.size, head.nodes, now) });
}

/** Deletes go first, so that a backfill never holds up a revocation, but failing ones cannot crowd out every write. */
async function dueIds(reader: Reader, { name, deletesOnly }: Request<"mirrors.claim">, now: number): Promise<number[]> {
  const { batch } = MIRROR_LIMITS;
  const deletes = await outbox.readDue(reader, name, 0, now, batch);
  const room = Math.max(batch - deletes.length, batch / 4);
  const puts = deletesOnly ? [] : await outbox.readDue(reader, name, 1, now, room);
  return [...deletes.slice(0, batch - puts.length), ...puts];
}

const taskFor = (store: Store, memory: outbox.Tracked, row: CopyRow, text: string | undefined): Task => ({
  id: formatId("mem", memory.id),
  shelf: shelfOf(store, memory.scope, memory.owner),
  ...(row.ref !== null && { ref: row.ref }),
  clear: row.there !== "no",
  ...(row.wanted === 1 && { text }),
});

/** Hands out a batch of work that no other worker gets until it is settled, or its lease runs out. */
export async function claim(session: Session, request: Request<"mirrors.claim">): Promise<Claim> {
  const { store, caller } = session;
  const { name } = request;
  await catchUp(session, await requireMirror(store.reader, caller, name));
  const lease = newSalt();
  const idle = (await dueIds(store.reader, request, Number.MAX_SAFE_INTEGER)).length === 0;
  if (idle) return { lease, tasks: [], more: false };
  return store.commit({
    async run(tx) {
      const mirror = await requireMirror(tx, caller, name);
      if (request.retry) await outbox.endBackoff(tx, name);
      const ids = await dueIds(tx, request, tx.now);
      const texts = await outbox.readTexts(tx, ids, MIRROR_LIMITS.textLength);
      const tasks: Task[] = [];
      const rows = (await readTrackedTexts(tx, tx.rules, mirror, ids)).map((memory) => {
        const expired = { ...memory, row: memory.row && { ...memory.row, lease: null } };
        const row = reconsidered(name, expired, tx.now, tx.now);
        if (row.due === null) return row;
        const { shown } = memory;
        const text = shown?.text.slice(0, MIRROR_LIMITS.textLength).toWellFormed() ?? texts.get(memory.id);
        tasks.push(taskFor(store, memory, row, text));
        const version = row.wanted ? (shown?.version ?? null) : row.version;
        return claimed({ ...row, version }, lease, mirror.retains !== null, tx.now);
      });
      await outbox.writeCopies(tx, name, rows);
      return { lease, tasks, more: ids.length > 0 };
    },
  });
}

export function settle(
  { store, caller }: Session,
  { name, lease, outcomes }: Request<"mirrors.settle">,
): Promise<Results["mirrors.settle"]> {
  const byId = new Map(outcomes.map((outcome) => [requireId(outcome.id, "mem"), outcome]));
  return store.commit({
    async run(tx) {
      const mirror = await requireMirror(tx, caller, name);
      const rows: CopyRow[] = [];
      let failure: Parameters<typeof outbox.setFailure>[2] | undefined;
      for (const memory of await readTrackedTexts(tx, tx.rules, mirror, [...byId.keys()])) {
        const outcome = byId.get(memory.id) as (typeof outcomes)[number];
        const done = settled(reconsidered(name, memory, tx.now, tx.now), lease, outcome, tx.now);
        // Once a copy with the wrong text is gone, the right one is due.
        const row = reconsidered(name, { ...memory, row: done }, tx.now, tx.now);
        rows.push(mirror.retains !== null && outcome.result === "put" ? { ...row, retained: 1 } : row);
        if (!outcome.error) continue;
        const detail = memory.erased ? null : safeText(outcome.error.message);
        failure = { failed: tx.now, failure: safeText(`${outcome.error.kind} on ${outcome.id}`), detail };
      }
      await outbox.writeCopies(tx, name, rows);
      if (failure) await outbox.setFailure(tx, name, failure);
      else if (mirror.failed !== null && !(await outbox.hasFailing(tx, name)))
        await outbox.setFailure(tx, name, { failed: null, failure: null, detail: null });
      return { recorded: rows.length };
    },
  });
}
