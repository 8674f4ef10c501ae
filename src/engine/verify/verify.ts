import type { Verification } from "../../api/audit.js";
import type { Request } from "../../api/calls.js";
import { permit } from "../../core/caller.js";
import { CustodyError } from "../../core/errors.js";
import { breaksIn, type KeyLink, openCheckpoint } from "../../ledger/key-chain.js";
import type { Hash } from "../../ledger/merkle.js";
import { parseTreeHead } from "../../ledger/notes.js";
import { type Reader, readHead } from "../../store/database.js";
import type { Session } from "../../store/session.js";
import type { HeadRow } from "../../store/tables.js";
import { type CheckpointSigner, readStoredCheckpoint } from "../checkpoints/checkpoint-signer.js";
import { readKeyChain } from "../checkpoints/keys.js";
import type { BlockRows } from "./block-rows.js";
import { onEachBlock } from "./block-tasks.js";
import { checkChain } from "./chain.js";
import { Fault } from "./fault.js";
import { breakWarning, checkKeys } from "./keys.js";
import { RowCheck } from "./rows.js";
import { checkStatuses } from "./statuses.js";
import { onThreads } from "./threads.js";

/** Signed notes, each with what to call it in a message. */
type Notes = [name: string, note: string][];

/** Takes a note as people save it, or the JSON that `custody checkpoint --json` prints. */
function givenNote(text: string): string {
  const trimmed = text.trim();
  const embedded = /"note"\s*:\s*("(?:[^"\\]|\\.)*")/.exec(trimmed)?.[1];
  const note = `${(embedded ? (JSON.parse(embedded) as string) : trimmed).replace(/[ \t]*(?:\r\n?|\n)/g, "\n").trim()}\n`;
  if (parseTreeHead(note)) return note;
  throw new CustodyError(
    "invalid-input",
    "against: that is not a checkpoint. Give what `custody checkpoint` printed, unchanged.",
  );
}

/** Returns the largest size that is signed. */
function checkCheckpoints(
  notes: Notes,
  origin: string,
  chain: KeyLink[],
  head: HeadRow,
  roots: Map<number, Hash>,
): number {
  let signed = 0;
  for (const [name, note] of notes) {
    const tree = openCheckpoint(note, origin, chain);
    if (!tree) throw new Fault(null, `${name} is not signed by a key of this store.`);
    if (tree.size > head.size)
      throw new Fault(head.size, `it is missing: ${name} signs ${tree.size} entries, so the ledger has been cut.`);
    if (roots.get(tree.size) !== tree.root)
      throw new Fault(
        null,
        `${name} signs other entries than the first ${tree.size} here, so the ledger has been rewritten.`,
      );
    signed = Math.max(signed, tree.size);
  }
  return signed;
}

async function checkRows(
  reader: Reader,
  head: HeadRow,
  blocks: AsyncIterable<BlockRows | undefined>,
): Promise<RowCheck> {
  const rows = new RowCheck(reader);
  for await (const block of blocks) {
    if (!block) throw new Fault(null, "A thread found a fault.");
    await rows.take(block);
  }
  await rows.finish(head);
  return rows;
}

async function checkRecords(reader: Reader, head: HeadRow): Promise<number> {
  const inSnapshot = (): Promise<RowCheck> => checkRows(reader, head, onEachBlock(reader, "rows", 0, head.size));
  const threaded = onThreads(reader, "rows", head.size);
  // Threads may have seen a later change, so only a fault that the snapshot shows too is one.
  const rows = threaded
    ? await checkRows(reader, head, threaded).catch((error) =>
        error instanceof Fault ? inSnapshot() : Promise.reject(error),
      )
    : await inSnapshot();
  await checkStatuses(reader, head, [...rows.cascade]);
  return rows.stated.nodes;
}

/** Reads one snapshot, through a handle that cannot write. */
export async function verify(
  { store, caller }: Session,
  checkpoints: CheckpointSigner,
  request: Request<"ledger.verify">,
): Promise<Verification> {
  permit(caller, undefined);
  const { origin } = store.database.meta;
  const notes: Notes = [request.against ?? []].flat().map((text) => ["The given checkpoint", givenNote(text)]);
  // Read before the snapshot is taken, so that it cannot be newer than that.
  const kept = await checkpoints.readKept();
  if (kept !== undefined) notes.push([`The checkpoint in ${checkpoints.file}`, kept]);
  const anchors = request.verifierKey
    ? [request.verifierKey.trim()]
    : checkpoints.signers.map(({ verifierKey }) => verifierKey);
  const warnings = [
    ...(notes.length === 0
      ? [
          `No checkpoint was given, and there is none in ${checkpoints.file}, so entries removed from the end would go unnoticed.`,
        ]
      : []),
    ...(anchors.length === 0 && notes.length === 0
      ? ["No key was given, so the store's own list of keys was trusted."]
      : []),
  ];
  return store.database.snapshot(async (reader) => {
    const head = await readHead(reader);
    const result: Verification = {
      ok: true,
      entries: head.size,
      unsigned: head.size,
      records: 0,
      keyBreaks: [],
      problem: null,
      warnings,
    };
    try {
      const stored = await readStoredCheckpoint(reader);
      if (stored) notes.push(["The checkpoint stored in the database", stored.note]);
      const roots = await checkChain(
        reader,
        head,
        notes.map(([, note]) => parseTreeHead(note)?.size ?? 0),
      );
      const chain = await readKeyChain(reader);
      result.keyBreaks = breaksIn(chain).map(({ from }) => from);
      warnings.push(...breaksIn(chain).map(breakWarning));
      await checkKeys(reader, origin, chain, anchors);
      result.unsigned = head.size - checkCheckpoints(notes, origin, chain, head, roots);
      if (!request.ledgerOnly) result.records = await checkRecords(reader, head);
      return result;
    } catch (error) {
      if (error instanceof SyntaxError)
        return {
          ...result,
          ok: false,
          problem: { entry: null, message: `A stored document is damaged: ${error.message}` },
        };
      if (!(error instanceof Fault)) throw error;
      return { ...result, ok: false, problem: { entry: error.entry, message: error.message } };
    }
  });
}
