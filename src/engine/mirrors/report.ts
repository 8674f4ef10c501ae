import type { Request } from "../../api/calls.js";
import type { MirrorStatus, OutsideCopies } from "../../api/mirrors.js";
import { bearsOn, type Caller, permit } from "../../core/caller.js";
import { notFound } from "../../core/ids.js";
import { within } from "../../core/scope.js";
import { isoTime, isoTimeOrNull } from "../../core/time.js";
import { fromRuns } from "../../ledger/entries.js";
import { withClock } from "../../store/clock.js";
import type { Reader } from "../../store/database.js";
import type { MirrorRow } from "../../store/mirror-tables.js";
import { readStatusChanges } from "../../store/queries/history.js";
import * as outbox from "../../store/queries/outbox.js";
import type { Rules } from "../../store/queries/rules.js";
import type { Session } from "../../store/session.js";
import { reconsidered } from "./copies.js";
import { driftOf } from "./drift.js";
import { covers } from "./registry.js";
import { readTrackedTexts } from "./texts.js";

/** The scopes that lie in both lists. */
function overlap(a: outbox.Scopes, b: outbox.Scopes): outbox.Scopes {
  if (!a || !b) return a ?? b;
  return [...a, ...b].filter((scope) => [a, b].every((list) => list.some((outer) => within(outer, scope))));
}

/** What is queued, corrected by what would be queued if a worker caught up now. It writes nothing. */
async function backlogOf(
  reader: Reader,
  rules: Rules,
  mirror: MirrorRow,
  scopes: outbox.Scopes,
  now: number,
): Promise<MirrorStatus["backlog"]> {
  const totals = { puts: 0, deletes: 0, failing: 0 };
  const add = (wanted: number, total: number, failing: number): void => {
    totals[wanted ? "puts" : "deletes"] += total;
    totals.failing += failing;
  };
  let first = Infinity;
  for (const [wanted, total, failing, since] of await outbox.readOwed(reader, mirror.name, scopes)) {
    add(wanted, total, failing);
    first = Math.min(first, since);
  }
  const { since = now, pages } = await driftOf(reader, rules, mirror, now);
  for await (const ids of pages(scopes)) {
    for (const memory of await readTrackedTexts(reader, rules, mirror, ids)) {
      const [before, after] = [memory.row, reconsidered(mirror.name, memory, since, now)];
      if (before && before.due !== null) add(before.wanted, -1, -Math.sign(before.failures));
      if (after.due === null) continue;
      add(after.wanted, 1, Math.sign(after.failures));
      first = Math.min(first, since);
    }
  }
  const oldest = totals.puts + totals.deletes > 0 ? first : null;
  const ageSeconds = oldest === null ? null : Math.max(0, Math.floor((now - oldest) / 1000));
  return { ...totals, oldest: isoTimeOrNull(oldest), ageSeconds };
}

function lastErrorOf(caller: Caller, mirror: MirrorRow): MirrorStatus["lastError"] {
  if (mirror.failed === null) return null;
  const detail = covers(caller, mirror) && mirror.detail;
  return { at: isoTime(mirror.failed), message: detail ? `${mirror.failure}: ${detail}` : `${mirror.failure}` };
}

export async function mirrorStatuses({ store, caller }: Session, asked: outbox.Scopes): Promise<MirrorStatus[]> {
  if ((await outbox.readMirrors(store.reader)).length === 0) return [];
  const rules = await store.rules();
  return store.database.snapshot(async (snapshot) => {
    const reader = withClock(snapshot, store.clock);
    const statuses: MirrorStatus[] = [];
    for (const mirror of await outbox.readMirrors(reader)) {
      const own = outbox.scopesOf(mirror);
      if (own && !own.some((scope) => bearsOn(asked, scope))) continue;
      const scopes = overlap(own, asked);
      const backlog = await backlogOf(reader, rules, mirror, scopes, store.clock());
      statuses.push({
        name: mirror.name,
        scopes: own?.filter((scope) => bearsOn(caller.scopes, scope)) ?? null,
        copies: await outbox.countCopies(reader, mirror.name, asked && scopes),
        backlog,
        lastError: backlog.failing > 0 ? lastErrorOf(caller, mirror) : null,
        retains: mirror.retains,
      });
    }
    return statuses;
  });
}

/** What the mirrors have of these memories, and of the old text of the `rewritten`. One with nothing is left out. */
export async function outsideCopies(
  reader: Reader,
  ids: readonly number[],
  rewritten: readonly number[] = [],
): Promise<OutsideCopies[]> {
  const found: OutsideCopies[] = [];
  for (const { name, retains } of await outbox.readMirrors(reader)) {
    const remains = await outbox.readRemains(reader, name, ids);
    const rewrites = await outbox.readRemains(reader, name, rewritten);
    const unreplaced = rewrites.filter(({ version }) => version === outbox.REDACTED);
    const owed = [...remains, ...unreplaced].filter(({ there }) => there !== "no").length;
    const kept = [...remains, ...rewrites].filter(({ retained }) => retained === 1).length;
    if (owed + kept > 0) found.push({ mirror: name, owed, kept, retains });
  }
  return found;
}

/** What the mirrors have by now of what an erasure destroyed. */
export async function copiesOfErasure(
  { store, caller }: Session,
  { entry }: Request<"mirrors.copies">,
): Promise<OutsideCopies[]> {
  const [erasure] = await readStatusChanges(store.reader, ["erasure"], entry - 1, entry);
  if (!erasure) throw notFound(`erasure ${entry}`, "Give the entry of an erasure's receipt.");
  const { actor, scope, change } = erasure;
  if (actor !== caller.actor) permit(caller, scope);
  return outsideCopies(store.reader, [...fromRuns(change?.erased)], [...fromRuns(change?.rewritten)]);
}
