import { termsOf } from "../../core/ranking.js";
import { fold } from "../../core/text/fold.js";
import { isoTimeOrNull } from "../../core/time.js";
import type { Rule } from "../../core/vocabulary.js";
import { commitment, newSalt } from "../../ledger/digests.js";
import { type Restatement, toRuns } from "../../ledger/entries.js";
import { markRestated } from "../../store/queries/evidence.js";
import { markRedacted } from "../../store/queries/outbox.js";
import {
  holdAfterErasure,
  readStoredMemories,
  rewriteMemory,
  type StoredMemory,
} from "../../store/queries/redaction.js";
import { memoryContent } from "../../store/statements.js";
import type { Store } from "../../store/store.js";
import type { MemoryTextRow } from "../../store/tables.js";
import type { Transaction } from "../../store/transaction.js";
import { readCommitments } from "../integrity/node.js";
import { textDigest } from "../memories/writes.js";

/** What an erasure changes in a memory that survives it. */
export interface Redaction {
  id: number;
  /** The parts of its text that are replaced. */
  text?: Partial<Omit<MemoryTextRow, "id" | "terms" | "committed_terms">>;
  /** Whether it goes to review. */
  hold: boolean;
}

const RULE: Rule = "resembles-erased";

/** The salt is new, or the first commitment would still confirm a guess at the old text. */
function rewritten(
  store: Store,
  { node, memory, text: before }: StoredMemory,
  change: Redaction["text"],
): StoredMemory {
  const text = { ...before, ...change, committed_terms: null };
  const digest = textDigest(store, fold(text.content));
  const excerptDigest = text.excerpt === null ? digest : textDigest(store, fold(text.excerpt));
  return {
    node: { ...node, salt: newSalt() },
    memory: { ...memory, digest, excerpt_digest: excerptDigest === digest ? null : excerptDigest },
    text: { ...text, terms: termsOf(text.content, text.key) },
  };
}

const commitmentTo = ({ node, memory, text }: StoredMemory): string =>
  commitment(node.salt as string, memoryContent(memory, text));

/** Applies the redactions of one erasure, and appends the entry that states them. */
export async function redact(
  store: Store,
  tx: Transaction,
  redactions: readonly Redaction[],
  erasure: { actor: string; scope: string | undefined; entry: number },
): Promise<void> {
  if (redactions.length === 0) return;
  const held = redactions.filter(({ hold }) => hold).map(({ id }) => id);
  await holdAfterErasure(tx, held, RULE);
  const changes = new Map(redactions.map(({ id, text }) => [id, text]));
  const stored = await readStoredMemories(tx, [...changes.keys()]);
  const committed = await readCommitments(
    tx,
    stored.map(({ node }) => node),
  );
  const restated: Restatement[] = [];
  for (const before of stored) {
    const { id, held_at } = before.node;
    const change = changes.get(id);
    const after = change ? rewritten(store, before, change) : before;
    if (change) await rewriteMemory(tx, before, after);
    if (after.text.content !== before.text.content) await markRedacted(tx, id);
    // A row that someone has edited must go on failing its check.
    const content = commitmentTo(before) === committed.get(id) ? commitmentTo(after) : (committed.get(id) ?? "");
    restated.push({
      content,
      heldAt: isoTimeOrNull(held_at) ?? undefined,
      id,
      rule: held_at === null ? undefined : RULE,
    });
  }
  await markRestated(tx, [...changes.keys()]);
  const { actor, scope, entry } = erasure;
  const change = { erasure: entry, held: toRuns(held), hold: "pending" as const, restated };
  tx.append({ actor, change, scope, type: "redaction" });
}
