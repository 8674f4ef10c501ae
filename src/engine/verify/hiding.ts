import { formatId } from "../../core/ids.js";
import type { Entry, HidingStatement } from "../../ledger/entries.js";
import type { Reader } from "../../store/database.js";
import { readAllHidings } from "../../store/queries/hiding.js";
import { Fault } from "./fault.js";

/** Compares what is stored as replaced or forgotten with what the ledger says is. */
export class HidingCheck {
  private readonly stated = new Map<string, { statement: HidingStatement; entry: number }>();

  take(entries: readonly Entry[]): void {
    for (const { change, index } of entries) {
      for (const statement of change?.hidden ?? []) this.stated.set(String(statement), { statement, entry: index });
      for (const statement of change?.restored ?? []) this.stated.delete(String(statement));
    }
  }

  async finish(reader: Reader): Promise<void> {
    for (const { memory, kind, cause } of await readAllHidings(reader)) {
      if (!this.stated.delete(String([memory, kind, cause])))
        throw new Fault(null, `${formatId("mem", memory)} is stored as ${kind}, but no entry says so.`);
    }
    for (const { statement, entry } of this.stated.values()) {
      const [memory, kind] = statement;
      throw new Fault(entry, `${formatId("mem", memory)} should be stored as ${kind}, and is not.`);
    }
  }
}
