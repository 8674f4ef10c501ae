import type { Proof } from "../../api/audit.js";
import type { Request } from "../../api/calls.js";
import type { Page } from "../../api/memories.js";
import { permit, scopesFor } from "../../core/caller.js";
import { CustodyError } from "../../core/errors.js";
import { readableEntry } from "../../ledger/entries.js";
import { leafHash } from "../../ledger/merkle.js";
import { consistencyPath, inclusionPath, type ProofStep } from "../../ledger/proofs.js";
import { readHead } from "../../store/database.js";
import { searchLeaves } from "../../store/queries/entry-search.js";
import { rangeRoot, readLeaves } from "../../store/queries/tree.js";
import type { Session } from "../../store/session.js";
import { cursorOf, DEFAULT_PAGE } from "../pages.js";
import { readStoredCheckpoint } from "./checkpoint-signer.js";
import { concerns, findPeriod } from "./selection.js";

/** How many entries of other scopes one call passes over. */
const MOST_SKIPPED = 50_000;
const SMALLEST_SCOPED_BATCH = 500;

/** With scopes, a page may be short, or empty, and not be the last. An unreadable entry belongs to no scope. */
export async function listEntries(
  { store, caller }: Session,
  request: Request<"ledger.entries">,
): Promise<Page<string>> {
  const { reader } = store;
  const { limit = DEFAULT_PAGE, order = "oldest", types } = request;
  const scopes = scopesFor(caller, request.scope);
  const cursor = cursorOf(request.after);
  let { start, end } = await findPeriod(store, request);
  if (order === "oldest") start = Math.max(start, cursor ?? 0);
  else end = Math.min(end, cursor ?? end);

  const isWanted = async (leaf: string): Promise<boolean> => {
    if (!scopes) return true;
    const entry = readableEntry(leaf);
    return entry !== undefined && concerns(reader, entry, scopes);
  };
  const batch = Math.max(limit + 1, scopes ? SMALLEST_SCOPED_BATCH : 0);
  const items: string[] = [];
  let skipped = 0;
  for await (const rows of searchLeaves(reader, { start, end, order, types, batch })) {
    for (const [index, leaf] of rows) {
      const wanted = await isWanted(leaf);
      if (wanted ? items.length === limit : ++skipped > MOST_SKIPPED)
        return { items, next: String(order === "oldest" ? index : index + 1) };
      if (wanted) items.push(leaf);
    }
  }
  return { items, next: null };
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
      `That is outside the tree of size ${size} (the ledger has ${newest} entries). Sign a checkpoint first, or give a size.`,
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
