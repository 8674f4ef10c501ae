import { nodeId } from "../../core/ids.js";
import type { Hold } from "../../core/vocabulary.js";
import type { Entry } from "../../ledger/entries.js";
import type { Table } from "../../store/columns.js";
import type { Reader } from "../../store/database.js";
import { readEdgesInto, readRange } from "../../store/queries/inventory.js";
import { stateConversation } from "../../store/statements.js";
import * as tables from "../../store/tables.js";
import { faultInNode, readRestatements } from "../integrity/node.js";
import { Fault } from "./fault.js";
import { formatCheck } from "./formats.js";

/** How a row differs from its first statement, until a later entry accounts for that. */
export interface Difference {
  entry: number;
  what: string;
}

export interface Standing {
  stated: Hold | null;
  stored: Hold | null;
  entry: number;
}

/** The consecutive rows of one table that a block states. */
export interface StatedRows {
  first: number;
  count: number;
  /** Those that have lost their salt, for which an erasure is still to come in the ledger. */
  unsalted: [id: number, difference: Difference][];
}

/** What is left to judge of a block of entries, once the rows that it states have been compared with it. */
export interface BlockRows {
  conversations: StatedRows;
  nodes: StatedRows & { memories: number; plans: number; edges: number; holds: [id: number, standing: Standing][] };
  /** Its first entry, and those that change something or state a document. */
  changes: Entry[];
}

function parseEntry(leaf: string, index: number): Entry {
  try {
    const entry = JSON.parse(leaf) as Entry;
    if (entry.index === index) return entry;
  } catch {
    // Falls through to the same fault: either way it is not what a writer wrote.
  }
  throw new Fault(index, "it is not a well-formed entry for this place in the ledger.");
}

async function checkConversations(reader: Reader, entries: readonly Entry[]): Promise<StatedRows> {
  const stated = entries.flatMap(({ conversations = [], index }) =>
    conversations.map((statement) => ({ statement, index })),
  );
  const found: StatedRows = { first: stated[0]?.statement.id ?? 0, count: stated.length, unsalted: [] };
  const rows = await readRange(reader, tables.conversation, found.first, found.first + found.count - 1);
  for (const { statement, index } of stated) {
    const row = rows.get(statement.id);
    const what = `the scope, user or name of conversation ${statement.id} is not what was recorded.`;
    if (row?.scope !== statement.scope) throw new Fault(index, what);
    if (row.salt === null) found.unsalted.push([row.id, { entry: index, what }]);
    else if (stateConversation(row).identity !== statement.identity) throw new Fault(index, what);
  }
  return found;
}

async function checkNodes(reader: Reader, entries: readonly Entry[]): Promise<BlockRows["nodes"]> {
  const stated = entries.flatMap((entry) => (entry.nodes ?? []).map((statement) => ({ statement, entry })));
  const first = stated[0]?.statement.id ?? 0;
  const last = first + stated.length - 1;
  const read = <Row extends { id: number }>(table: Table<Row>): Promise<Map<number, Row>> =>
    readRange(reader, table, first, last);
  const [nodes, memories, texts, evidence, plans] = [
    await read(tables.node),
    await read(tables.memory),
    await read(tables.memoryText),
    await read(tables.evidence),
    await read(tables.plan),
  ];
  const parents = stated.flatMap(({ statement }) => statement.parents ?? []);
  const edges = await readEdgesInto(reader, parents, first, last);
  const restatements = await readRestatements(reader, nodes.values());
  const counts = { first, count: stated.length, memories: 0, plans: 0, edges: parents.length };
  const found: BlockRows["nodes"] = { ...counts, unsalted: [], holds: [] };
  for (const { statement, entry } of stated) {
    const { id } = statement;
    const fault = (what: string): Fault => new Fault(entry.index, `${nodeId(statement.kind, id)} ${what}`);
    const node = nodes.get(id);
    if (!node) throw fault("is missing.");
    const memory = memories.get(id);
    const rows = {
      node,
      memory,
      text: texts.get(id),
      evidence: evidence.get(id),
      plan: plans.get(id),
      restatement: restatements.get(id),
    };
    const wrong = faultInNode(rows, statement, entry);
    if (wrong) throw fault(wrong);
    if (node.salt === null && statement.remnant === undefined) {
      const what = `${nodeId(node.kind, id)} has been erased, but no entry says so.`;
      found.unsalted.push([id, { entry: entry.index, what }]);
    }
    if (memory && (memory.hold ?? statement.memory?.hold))
      found.holds.push([id, { stated: statement.memory?.hold ?? null, stored: memory.hold, entry: entry.index }]);
    if (statement.parents?.some((parent) => parent >= id)) throw fault("depends on a record that came after it.");
    const lost = statement.parents?.find((parent) => !edges.has(`${parent},${id}`));
    if (lost !== undefined) throw fault(`has lost its lineage edge from record ${lost}.`);
    if (memory) found.memories++;
    if (statement.kind === "plan") found.plans++;
  }
  return found;
}

/** Compares the rows that these entries state with their statements. The first has the index `start`. */
export async function checkBlockRows(leaves: readonly string[], start: number, reader: Reader): Promise<BlockRows> {
  const entries = leaves.map((leaf, offset) => parseEntry(leaf, start + offset));
  entries.forEach(formatCheck());
  return {
    conversations: await checkConversations(reader, entries),
    nodes: await checkNodes(reader, entries),
    changes: entries.filter(({ index, change, records }) => index === start || change || records),
  };
}
