import { nodeId } from "../../core/ids.js";
import type { Hold } from "../../core/vocabulary.js";
import { commitment } from "../../ledger/digests.js";
import { cascadeOf, type Entry, fromRuns } from "../../ledger/entries.js";
import type { Table } from "../../store/columns.js";
import type { Reader } from "../../store/database.js";
import { countRows, readAllRecords, readEdgesInto, readRange } from "../../store/queries/inventory.js";
import { stateConversation } from "../../store/statements.js";
import * as tables from "../../store/tables.js";
import { faultInNode, readRestatements } from "../integrity/node.js";
import { checkRemains } from "./erasures.js";
import { Fault } from "./fault.js";
import { HidingCheck } from "./hiding.js";
import { PlanCheck } from "./plans.js";
import { requireLatest } from "./restatements.js";

/** How a row differs from its first statement, until a later entry accounts for that. */
interface Difference {
  entry: number;
  what: string;
}

/** Compares the stored rows with what the ledger states, entry by entry. */
export class RowCheck {
  nodes = 0;
  /** The records from which erasures withdraw all that derives. */
  readonly cascade = new Set<number>();
  private readonly reader: Reader;
  private readonly plans: PlanCheck;
  private readonly hidings = new HidingCheck();
  private readonly stated = { memories: 0, plans: 0, edges: 0, conversations: 0 };
  private readonly records = new Map<string, { body: string; entry: number }>();
  private readonly holds = new Map<number, { stated: Hold | null; stored: Hold | null; entry: number }>();
  /** Rows that have lost their salt, for which an erasure is still to come in the ledger. */
  private readonly unsalted = { node: new Map<number, Difference>(), conversation: new Map<number, Difference>() };
  private readonly erased = new Set<number>();

  constructor(reader: Reader) {
    this.reader = reader;
    this.plans = new PlanCheck(reader);
  }

  async take(entries: readonly Entry[]): Promise<void> {
    await this.takeConversations(entries);
    await this.takeNodes(entries);
    await this.plans.take(entries);
    this.hidings.take(entries);
    for (const { index, records = [], change } of entries) {
      for (const { kind, id, body } of records) {
        if (body === null) this.records.delete(`${kind} ${id}`);
        else this.records.set(`${kind} ${id}`, { body, entry: index });
      }
      for (const id of fromRuns(change?.held))
        this.holds.set(id, { stored: this.holds.get(id)?.stored ?? null, stated: change?.hold ?? null, entry: index });
      for (const id of fromRuns(change?.erasedConversations)) this.unsalted.conversation.delete(id);
      for (const id of fromRuns(change?.erased)) {
        if (!this.unsalted.node.delete(id) && !this.erased.has(id))
          throw new Fault(index, `it erased record ${id}, which is stored whole again.`);
        this.erased.add(id);
      }
    }
    for (const entry of entries) {
      if (entry.change?.restated) await requireLatest(this.reader, entry);
      if (entry.type !== "erasure") continue;
      await checkRemains(this.reader, entry);
      for (const id of cascadeOf(entry)) this.cascade.add(id);
    }
  }

  private async takeConversations(entries: readonly Entry[]): Promise<void> {
    const stated = entries.flatMap(({ conversations = [], index }) =>
      conversations.map((statement) => ({ statement, index })),
    );
    const rows = await readRange(
      this.reader,
      tables.conversation,
      this.stated.conversations + 1,
      this.stated.conversations + stated.length,
    );
    this.stated.conversations += stated.length;
    for (const { statement, index } of stated) {
      const row = rows.get(statement.id);
      const what = `the scope, user or name of conversation ${statement.id} is not what was recorded.`;
      if (row?.scope !== statement.scope) throw new Fault(index, what);
      if (row.salt === null) this.unsalted.conversation.set(row.id, { entry: index, what });
      else if (stateConversation(row).identity !== statement.identity) throw new Fault(index, what);
    }
  }

  private async takeNodes(entries: readonly Entry[]): Promise<void> {
    const stated = entries.flatMap((entry) => (entry.nodes ?? []).map((statement) => ({ statement, entry })));
    const [first, last] = [this.nodes + 1, this.nodes + stated.length];
    const read = <Row extends { id: number }>(table: Table<Row>): Promise<Map<number, Row>> =>
      readRange(this.reader, table, first, last);
    const [nodes, memories, texts, evidence, plans] = [
      await read(tables.node),
      await read(tables.memory),
      await read(tables.memoryText),
      await read(tables.evidence),
      await read(tables.plan),
    ];
    const edges = await readEdgesInto(
      this.reader,
      stated.flatMap(({ statement }) => statement.parents ?? []),
      first,
      last,
    );
    const restatements = await readRestatements(this.reader, nodes.values());
    this.nodes = last;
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
      if (node.salt === null && statement.remnant === undefined)
        this.unsalted.node.set(id, {
          entry: entry.index,
          what: `${nodeId(node.kind, id)} has been erased, but no entry says so.`,
        });
      if (memory && (memory.hold ?? statement.memory?.hold))
        this.holds.set(id, { stated: statement.memory?.hold ?? null, stored: memory.hold, entry: entry.index });
      if (statement.parents?.some((parent) => parent >= id)) throw fault("depends on a record that came after it.");
      const lost = statement.parents?.find((parent) => !edges.has(`${parent},${id}`));
      if (lost !== undefined) throw fault(`has lost its lineage edge from record ${lost}.`);
      this.stated.edges += statement.parents?.length ?? 0;
      if (memory) this.stated.memories++;
      if (statement.kind === "plan") this.stated.plans++;
    }
  }

  /** What can be judged only once the whole ledger has been read. */
  async finish(head: tables.HeadRow): Promise<void> {
    for (const { entry, what } of [...this.unsalted.node.values(), ...this.unsalted.conversation.values()])
      throw new Fault(entry, what);
    for (const [id, { stated, stored, entry }] of this.holds) {
      if (stated !== stored)
        throw new Fault(
          entry,
          `${nodeId("memory", id)} should stand in review as ${stated ?? "allowed"}, but is stored as ${stored ?? "allowed"}.`,
        );
    }
    for (const { kind, id, body, salt } of await readAllRecords(this.reader)) {
      const stated = this.records.get(`${kind} ${id}`);
      if (stated?.body !== commitment(salt, body))
        throw new Fault(stated?.entry ?? null, `The stored ${kind} ${id} is not what the ledger recorded.`);
      this.records.delete(`${kind} ${id}`);
    }
    for (const [name, { entry }] of this.records) throw new Fault(entry, `the ${name} that it recorded is missing.`);
    this.plans.finish();
    await this.hidings.finish(this.reader);
    const { memories, plans, edges, conversations } = this.stated;
    for (const [table, stated] of [
      [tables.node, this.nodes],
      [tables.memory, memories],
      [tables.plan, plans],
      [tables.edge, edges],
      [tables.conversation, conversations],
    ] as const) {
      const extra = (await countRows(this.reader, table)) - stated;
      if (extra !== 0) throw new Fault(null, `The table ${table.name} has ${extra} row(s) that no entry accounts for.`);
    }
    if (head.nodes !== this.nodes || head.conversations !== conversations)
      throw new Fault(null, "The store's counters do not match the ledger.");
  }
}
