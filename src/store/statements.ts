import { isoTime, isoTimeOrNull } from "../core/time.js";
import { parseUrl } from "../core/urls.js";
import { commitment } from "../ledger/digests.js";
import type { ConversationStatement, MemoryStatement, NodeStatement } from "../ledger/entries.js";
import type { ConversationRow, MemoryRow, MemoryTextRow, NodeRow } from "./tables.js";

// How each row is stated in the ledger. A writer and `verify` share these, so that they cannot drift apart.

export const parentsOf = (node: { parents: string }): number[] =>
  node.parents === "" ? [] : node.parents.split(",").map(Number);

export function stateNode(row: NodeRow, content: string, memory?: MemoryRow): NodeStatement {
  const url = row.url ?? row.final_url;
  return {
    agent: row.agent ?? undefined,
    answers: row.answers ?? undefined,
    at: isoTimeOrNull(row.at),
    basis: row.basis,
    class: row.class ?? undefined,
    content,
    contextual: row.contextual === 1,
    conversation: row.conv,
    id: row.id,
    items: row.items === null ? undefined : commitment("", row.items),
    kind: row.kind,
    layout: row.layout === null ? undefined : commitment("", row.layout),
    marks: row.marks || undefined,
    memory: memory && stateMemory(memory, row),
    parents: row.parents === "" ? undefined : parentsOf(row),
    prefix: row.prefix ?? undefined,
    remnant: row.remnant ?? undefined,
    revision: row.revision ?? undefined,
    site: parseUrl(url)?.origin,
    tool: row.tool ?? undefined,
    urls: url === null ? undefined : commitment(row.salt ?? "", JSON.stringify([row.url, row.final_url])),
  };
}

const stateMemory = (row: MemoryRow, node: NodeRow): MemoryStatement => ({
  authority: row.authority,
  expires: isoTimeOrNull(row.expires) ?? undefined,
  fact: row.fact ?? undefined,
  hides: row.trusted_context === 1,
  hold: row.hold ?? undefined,
  origin: row.origin,
  placedAt: row.at === (node.at ?? node.seen) ? undefined : isoTime(row.at),
  private: row.owner !== "",
  rule: row.rule ?? undefined,
  scope: row.scope,
  source: row.source,
  standing: row.standing === 1 || undefined,
});

export const eventContent = (text: string, args: string | null): string => `${text.length}\n${text}${args ?? ""}`;

/** Search terms are derived, so the ledger does not commit to them. */
export type CommittedText = Omit<MemoryTextRow, "id" | "terms">;

export const memoryContent = (row: MemoryRow, text: CommittedText): string =>
  JSON.stringify([
    text.content,
    text.excerpt,
    text.key,
    text.report,
    text.committed_terms,
    row.digest,
    row.excerpt_digest,
    row.key_digest,
    row.owner,
    ...(text.evidence === null ? [] : [text.evidence]),
    ...(text.metadata === null ? [] : [{ metadata: text.metadata }]),
  ]);

export const stateConversation = (row: ConversationRow): ConversationStatement => ({
  id: row.id,
  identity: commitment(row.salt ?? "", JSON.stringify([row.name, row.person, row.digest, row.owner])),
  scope: row.scope,
});
