import { isoTimeOrNull } from "../../core/time.js";
import { commitment } from "../../ledger/digests.js";
import { type Entry, formatOf, type NodeStatement, type Restatement } from "../../ledger/entries.js";
import type { Reader } from "../../store/database.js";
import { readEntries } from "../../store/queries/tree.js";
import { type CommittedText, eventContent, memoryContent, stateNode } from "../../store/statements.js";
import type { MemoryRow, NodeRow, PlanRow } from "../../store/tables.js";

/** The rows that hold one event, memory or plan. */
export interface NodeRows {
  node: NodeRow;
  memory?: MemoryRow;
  text?: CommittedText;
  evidence?: { body: string; args: string | null };
  plan?: PlanRow;
  /** From `readRestatements`. */
  restatement?: Restatement;
}

type Fields = Record<string, unknown>;

/** The first field in which a stored row's statement differs from the ledger's. Lists count as one field. */
function differenceOf(stored: object, stated: object): string | undefined {
  for (const name in stored) {
    const [ours, theirs] = [(stored as Fields)[name] ?? null, (stated as Fields)[name] ?? null];
    if (ours === theirs) continue;
    if (typeof ours !== "object" || typeof theirs !== "object" || !ours || !theirs) return name;
    const inner = differenceOf(ours, theirs);
    if (inner !== undefined) return Array.isArray(ours) ? name : inner;
  }
  for (const name in stated) if (!(name in stored) && (stated as Fields)[name] !== undefined) return name;
  return undefined;
}

const agrees = (memory: MemoryRow, node: NodeRow, stated: NodeStatement): boolean =>
  memory.conv === node.conv &&
  memory.event === (stated.parents?.[0] ?? null) &&
  memory.erased === Number(node.salt === null);

/** What the entry that each of these nodes points at says of it, by the node's id. */
export async function readRestatements(
  reader: Reader,
  nodes: Iterable<Pick<NodeRow, "id" | "restated">>,
): Promise<Map<number, Restatement>> {
  const pointsAt = new Map([...nodes].flatMap(({ id, restated }) => (restated === null ? [] : [[id, restated]])));
  const found = new Map<number, Restatement>();
  if (pointsAt.size === 0) return found;
  for (const [index, { change }] of await readEntries(reader, [...new Set(pointsAt.values())]))
    for (const each of change?.restated ?? []) if (pointsAt.get(each.id) === index) found.set(each.id, each);
  return found;
}

function restate(first: NodeStatement, later: Restatement | undefined): NodeStatement {
  if (!later) return first;
  const memory = first.memory && { ...first.memory, rule: later.rule ?? first.memory.rule };
  return { ...first, content: later.content, memory };
}

/**
 * How the rows differ from what the ledger states of them, as the rest of a sentence about the record. `verify` and
 * recall both judge by this. What later entries may change, which is the hold and an erasure, is left to the caller.
 */
export function faultInNode(rows: NodeRows, first: NodeStatement, entry: Entry): string | undefined {
  const { node, memory, text, evidence, plan, restatement } = rows;
  const statement = restate(first, restatement);
  if ((statement.memory && !memory) || (statement.kind === "plan" && !plan)) return "is missing.";
  const erased = node.salt === null;
  if (erased && (text || evidence || plan?.body || plan?.ending || (node.url ?? node.final_url) !== null))
    return "was erased, but has text.";
  if (!erased && statement.remnant !== undefined) return "was erased, but is stored whole again.";
  if (!erased && ((memory && !text) || plan?.body === null)) return "has lost its text.";
  const content =
    memory && text
      ? memoryContent(memory, text)
      : (plan?.body ?? (evidence && eventContent(evidence.body, evidence.args)));
  const stored = stateNode(
    node,
    content === undefined ? statement.content : commitment(node.salt ?? "", content),
    memory && { ...memory, hold: statement.memory?.hold ?? null },
  );
  const field = differenceOf(
    erased
      ? { ...stored, remnant: statement.remnant && stored.remnant, site: statement.site, urls: statement.urls }
      : stored,
    statement,
  );
  if (field) return `has been changed: its ${field} is not what was recorded.`;
  const heldAsStated = (isoTimeOrNull(node.held_at) ?? undefined) === restatement?.heldAt;
  if (node.entry !== entry.index || node.seen !== Date.parse(entry.time) || !heldAsStated)
    return "has been changed: its time is not what was recorded.";
  if (memory && (!agrees(memory, node, statement) || memory.format !== formatOf(entry)))
    return "has been changed: its source or status is not what was recorded.";
  return undefined;
}

/** The commitment to its content that the ledger last made for each of these nodes. */
export async function readCommitments(reader: Reader, nodes: readonly NodeRow[]): Promise<Map<number, string>> {
  const first = await readEntries(reader, [...new Set(nodes.map(({ entry }) => entry))]);
  const statements = [...first.values()].flatMap((entry) => entry.nodes ?? []);
  const later = await readRestatements(reader, nodes);
  return new Map([...statements, ...later.values()].map(({ id, content }) => [id, content]));
}
