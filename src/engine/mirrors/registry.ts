import type { Request, Results } from "../../api/calls.js";
import { type Caller, permit, sees } from "../../core/caller.js";
import { CustodyError } from "../../core/errors.js";
import { safeText } from "../../core/text/safe-text.js";
import type { Reader } from "../../store/database.js";
import { type MirrorRow, mirror } from "../../store/mirror-tables.js";
import { countCopies, dropMirror, readMirror, scopesOf } from "../../store/queries/outbox.js";
import type { Session } from "../../store/session.js";

const covering = (row: MirrorRow): string => scopesOf(row)?.join(", ") ?? "every scope";

export const covers = (caller: Caller, row: MirrorRow): boolean =>
  (scopesOf(row) ?? [undefined]).every((scope) => sees(caller, scope));

/** A mirror is sent every user's memories in its scopes, so only a caller with all of those may work on it. */
export async function requireMirror(reader: Reader, caller: Caller, name: string): Promise<MirrorRow> {
  const row = await readMirror(reader, name);
  if (!row)
    throw new CustodyError("not-found", `There is no mirror named ${name}. \`custody status\` lists the mirrors.`);
  for (const scope of scopesOf(row) ?? [undefined]) permit(caller, scope);
  return row;
}

export async function attach(
  { store, caller }: Session,
  { name, retains, ...asked }: Request<"mirrors.attach">,
): Promise<Results["mirrors.attach"]> {
  const given = asked.scopes ?? caller.scopes;
  for (const scope of given ?? []) permit(caller, scope);
  const scopes = JSON.stringify(given ? [...new Set(given)].sort() : null);
  const row = await store.commit({
    async run(tx): Promise<MirrorRow> {
      const known = await readMirror(tx, name);
      // A caller that names no scopes takes the mirror as it is, if it may: an admin sweeps a department's mirror.
      if (known && known.scopes !== scopes && (asked.scopes || !covers(caller, known))) {
        const fix = "Give this one another name, or the same scopes.";
        throw new CustodyError("conflict", `A mirror named ${name} already covers ${covering(known)}. ${fix}`);
      }
      const cursor = {
        attached: tx.now,
        entries: 0,
        nodes: 0,
        expired_through: 0,
        failed: null,
        failure: null,
        detail: null,
      };
      const next = { name, scopes, ...cursor, ...known, retains: retains ?? null };
      if (known?.retains !== next.retains) tx.put(mirror, name, next);
      if (!known) tx.append({ actor: caller.actor, type: "mirror-attached", change: { name, scopes: scopesOf(next) } });
      return next;
    },
  });
  return { scopes: scopesOf(row) ?? null };
}

export function forget(
  { store, caller }: Session,
  { name, reason }: Request<"mirrors.forget">,
): Promise<Results["mirrors.forget"]> {
  return store.commit({
    async run(tx) {
      await requireMirror(tx, caller, name);
      const untracked = await countCopies(tx, name, undefined);
      await dropMirror(tx, name);
      tx.append({
        actor: caller.actor,
        type: "mirror-forgotten",
        change: { name, reason: safeText(reason), untracked },
      });
      return { untracked };
    },
  });
}
