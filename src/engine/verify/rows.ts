import { nodeId } from "../../core/ids.js";
import { commitment } from "../../ledger/digests.js";
import { cascadeOf, type Entry, fromRuns } from "../../ledger/entries.js";
import type { Reader } from "../../store/database.js";
import { countRows, readAllRecords } from "../../store/queries/inventory.js";
import * as tables from "../../store/tables.js";
import type { BlockRows, Difference, Standing, StatedRows } from "./block-rows.js";
import { checkRemains } from "./erasures.js";
import { Fault } from "./fault.js";
import { formatCheck } from "./formats.js";
import { HidingCheck } from "./hiding.js";
import { PlanCheck } from "./plans.js";
import { requireLatest } from "./restatements.js";

/** Follows the ledger's changes, block by block, and compares the stored rows with where they end. */
export class RowCheck {
  readonly stated = { nodes: 0, memories: 0, plans: 0, edges: 0, conversations: 0 };
  /** The records from which erasures withdraw all that derives. */
  readonly cascade = new Set<number>();
  private readonly reader: Reader;
  private readonly plans: PlanCheck;
  private readonly hidings = new HidingCheck();
  private readonly checkFormat = formatCheck();
  private readonly records = new Map<string, { body: string; entry: number }>();
  private readonly holds = new Map<number, Standing>();
  private readonly unsalted = { nodes: new Map<number, Difference>(), conversations: new Map<number, Difference>() };
  private readonly erased = new Set<number>();

  constructor(reader: Reader) {
    this.reader = reader;
    this.plans = new PlanCheck(reader);
  }

  async take({ conversations, nodes, changes }: BlockRows): Promise<void> {
    changes.forEach(this.checkFormat);
    this.takeStated("conversations", conversations);
    this.takeStated("nodes", nodes);
    for (const kind of ["memories", "plans", "edges"] as const) this.stated[kind] += nodes[kind];
    for (const [id, standing] of nodes.holds) this.holds.set(id, standing);
    await this.takeChanges(changes);
  }

  private takeStated(kind: "nodes" | "conversations", { first, count, unsalted }: StatedRows): void {
    if (count > 0 && first !== this.stated[kind] + 1)
      throw new Fault(null, `The ledger's ${kind} go from number ${this.stated[kind]} to number ${first}.`);
    this.stated[kind] += count;
    for (const [id, difference] of unsalted) this.unsalted[kind].set(id, difference);
  }

  private async takeChanges(entries: readonly Entry[]): Promise<void> {
    await this.plans.take(entries);
    this.hidings.take(entries);
    for (const { index, records = [], change } of entries) {
      for (const { kind, id, body } of records) {
        if (body === null) this.records.delete(`${kind} ${id}`);
        else this.records.set(`${kind} ${id}`, { body, entry: index });
      }
      for (const id of fromRuns(change?.held))
        this.holds.set(id, { stored: this.holds.get(id)?.stored ?? null, stated: change?.hold ?? null, entry: index });
      for (const id of fromRuns(change?.erasedConversations)) this.unsalted.conversations.delete(id);
      for (const id of fromRuns(change?.erased)) {
        if (!this.unsalted.nodes.delete(id) && !this.erased.has(id))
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

  /** What can be judged only once the whole ledger has been read. */
  async finish(head: tables.HeadRow): Promise<void> {
    for (const { entry, what } of [...this.unsalted.nodes.values(), ...this.unsalted.conversations.values()])
      throw new Fault(entry, what);
    for (const [id, { stated, stored, entry }] of this.holds) {
      if (stated !== stored)
        throw new Fault(
          entry,
          `${nodeId("memory", id)} should have the review state ${stated ?? "allowed"}, but is stored as ${stored ?? "allowed"}.`,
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
    const { nodes, memories, plans, edges, conversations } = this.stated;
    for (const [table, stated] of [
      [tables.node, nodes],
      [tables.memory, memories],
      [tables.plan, plans],
      [tables.edge, edges],
      [tables.conversation, conversations],
    ] as const) {
      const extra = (await countRows(this.reader, table)) - stated;
      if (extra !== 0) throw new Fault(null, `The table ${table.name} has ${extra} row(s) that no entry accounts for.`);
    }
    if (head.nodes !== nodes || head.conversations !== conversations)
      throw new Fault(null, "The store's counters do not match the ledger.");
  }
}
