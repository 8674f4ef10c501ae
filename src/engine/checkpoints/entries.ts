import type { Proof } from "../../api/audit.js";
import type { Request } from "../../api/calls.js";
import type { Page } from "../../api/memories.js";
import { permit, sees } from "../../core/caller.js";
import { CustodyError } from "../../core/errors.js";
import type { Entry } from "../../ledger/entries.js";
import { leafHash } from "../../ledger/merkle.js";
import { consistencyPath, inclusionPath, type ProofStep } from "../../ledger/proofs.js";
import { readHead } from "../../store/database.js";
import { rangeRoot, readLeaves } from "../../store/queries/tree.js";
import type { Session } from "../../store/session.js";
import { cursorOf, DEFAULT_PAGE } from "../pages.js";
import { readStoredCheckpoint } from "./checkpoint-signer.js";

/** A caller with scopes gets only the entries of those, so a page may be short, or empty, and not be the last. */
export async function listEntries(
  { store, caller }: Session,
  request: Request<"ledger.entries">,
): Promise<Page<string>> {
  const { limit = DEFAULT_PAGE, order = "oldest" } = request;
  const { size } = await readHead(store.reader);
  const cursor = cursorOf(request.after);
  const start = order === "oldest" ? (cursor ?? 0) : Math.max(0, Math.min(cursor ?? size, size) - limit);
  const end = Math.min(size, order === "oldest" ? start + limit : (cursor ?? size));
  const leaves = await readLeaves(store.reader, start, end);
  const isVisible = (leaf: string): boolean => {
    const { scope, nodes = [], decision } = JSON.parse(leaf) as Entry;
    return sees(caller, scope) && (decision !== undefined || new Set(nodes.map((node) => node.conversation)).size <= 1);
  };
  const items = caller.scopes ? leaves.filter(isVisible) : leaves;
  if (order === "oldest") return { items, next: end < size ? String(end) : null };
  return { items: items.reverse(), next: start > 0 ? String(start) : null };
}

export async function prove(
  { store: { reader }, caller }: Session,
  { entry, oldSize, ...request }: Request<"ledger.prove">,
): Promise<Proof> {
  permit(caller, undefined);
  const newest = (await readHead(reader)).size;
  const size = request.size ?? (await readStoredCheckpoint(reader))?.size ?? newest;
  if ((entry === undefined) === (oldSize === undefined))
    throw new CustodyError("invalid-input", "Say what to prove: either an entry, or an oldSize.");
  if (size > newest || (entry ?? (oldSize as number) - 1) >= size) {
    throw new CustodyError(
      "invalid-input",
      `That is beyond the tree of size ${size} (the ledger has ${newest} entries). Sign a checkpoint first, or give a size.`,
    );
  }
  const hashesOf = (path: ProofStep[]): Promise<string[]> =>
    Promise.all(path.map(({ start, end }) => rangeRoot(reader, start, end)));
  const root = await rangeRoot(reader, 0, size);
  if (entry === undefined) {
    const old = oldSize as number;
    return { size, root, oldRoot: await rangeRoot(reader, 0, old), proof: await hashesOf(consistencyPath(old, size)) };
  }
  const [leaf] = (await readLeaves(reader, entry, entry + 1)) as [string];
  return { size, root, leaf, leafHash: leafHash(leaf), proof: await hashesOf(inclusionPath(entry, size)) };
}
