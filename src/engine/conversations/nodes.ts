import { type Basis, union } from "../../core/basis.js";
import type { Ancestor } from "../../core/context.js";
import { mergeRevokedBy, NOT_REVOKED, type RevokedBy } from "../../core/lineage.js";
import type { NodeKind, SourceClass } from "../../core/vocabulary.js";
import { commitment, newSalt } from "../../ledger/digests.js";
import type { ConversationState } from "../../store/queries/conversations.js";
import { stateNode } from "../../store/statements.js";
import { edge, type MemoryRow, type NodeRow, revocation } from "../../store/tables.js";
import type { Transaction } from "../../store/transaction.js";

export interface NodeDraft
  extends Partial<
    Pick<
      NodeRow,
      "marks" | "tool" | "revision" | "url" | "final_url" | "event_digest" | "answers" | "prefix" | "layout" | "items"
    >
  > {
  kind: NodeKind;
  at: number | null;
  agent: string | null;
  class?: SourceClass | null;
  /** For a result with a layout: the classes that it holds, which its basis takes in place of `class`. */
  holds?: Basis | undefined;
  contextual: boolean;
  parents: readonly Ancestor[];
}

export interface PlacedDraft {
  row: NodeRow & { salt: string };
  parents: readonly Ancestor[];
  revokedBy: RevokedBy;
}

/** Works out the basis of the next node and the incidents that reach it. It writes nothing. */
export function placeNode(tx: Transaction, { row: place, context }: ConversationState, draft: NodeDraft): PlacedDraft {
  let basis: Basis = union(draft.contextual ? context.basis : "", draft.holds ?? draft.class ?? "");
  let revokedBy = draft.contextual ? context.revokedBy : NOT_REVOKED;
  for (const parent of draft.parents) {
    basis = union(basis, parent.basis);
    revokedBy = mergeRevokedBy(revokedBy, parent.revokedBy);
  }
  const row = {
    id: tx.head.nodes + 1,
    kind: draft.kind,
    conv: place.id,
    entry: tx.head.size,
    at: draft.at,
    seen: tx.now,
    class: draft.class ?? null,
    layout: draft.layout ?? null,
    items: draft.items ?? null,
    basis,
    contextual: draft.contextual ? 1 : 0,
    parents: draft.parents.map(({ id }) => id).join(","),
    marks: draft.marks ?? "",
    tool: draft.tool ?? null,
    revision: draft.revision ?? null,
    url: draft.url ?? null,
    final_url: draft.final_url ?? null,
    agent: draft.agent,
    event_digest: draft.event_digest ?? null,
    answers: draft.answers ?? null,
    prefix: draft.prefix ?? null,
    salt: newSalt(),
    restated: null,
    held_at: null,
    remnant: null,
  };
  for (const { id, strict, selects } of tx.rules.standing) {
    const exposed = strict && draft.kind === "memory" && draft.marks !== "isolated" && context.revokedBy.includes(id);
    if (exposed || selects(row, place)) revokedBy = mergeRevokedBy(revokedBy, [id]);
  }
  return { row, parents: draft.parents, revokedBy };
}

/** Writes the node that was placed last. The ledger commits to `content`. */
export function addNode(
  tx: Transaction,
  { context }: ConversationState,
  { row, parents, revokedBy }: Omit<PlacedDraft, "row"> & { row: NodeRow },
  content: string,
  memory?: MemoryRow,
): void {
  context.lastNode = tx.head.nodes = row.id;
  tx.addNode(row, stateNode(row, commitment(row.salt ?? "", content), memory));
  for (const parent of parents) tx.insert(edge, { parent: parent.id, child: row.id });
  for (const incident of revokedBy) tx.insert(revocation, { node: row.id, incident });
}
