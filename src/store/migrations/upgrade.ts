import { ConversationCache } from "../conversation-cache.js";
import {
  type Database,
  one,
  type Reader,
  readHead,
  requireKnownFormat,
  SELECT_META,
  type WriteTransaction,
} from "../database.js";
import { loadRules } from "../queries/rules.js";
import { sql } from "../sql.js";
import { FORMAT_VERSION, type MetaRow } from "../tables.js";
import { Transaction } from "../transaction.js";
import { toFormat2 } from "./format-2.js";
import type { Migration } from "./steps.js";

const MIGRATIONS: readonly Migration[] = [toFormat2];

export interface UpgradeProgress {
  /** The store's format, and the one that it is being given. */
  from: number;
  to: number;
  /** What is being done, in words for a person. */
  step: string;
  /** How much of that is done, from 0 to 1. */
  fraction: number;
}

export interface Upgrade {
  actor: string;
  clock(): number;
  onProgress?: (progress: UpgradeProgress) => void;
  /** Sees the upgraded store before it is committed, and throws to leave it as it was. */
  check?(reader: Reader): Promise<void>;
}

async function runSteps(
  writer: WriteTransaction,
  { dialect }: Database,
  from: number,
  { onProgress }: Upgrade,
): Promise<void> {
  for (const { label, run } of MIGRATIONS.filter(({ format }) => format > from).flatMap(({ steps }) => steps)) {
    const report = (done: number, total: number): void => {
      if (label) onProgress?.({ from, to: FORMAT_VERSION, step: label, fraction: done / total });
    };
    report(0, 1);
    await run({ writer, dialect, report });
  }
  await writer.run(sql`UPDATE #meta SET format = ${FORMAT_VERSION}`);
}

async function commitWithEntry(writer: WriteTransaction, from: number, { actor, clock }: Upgrade): Promise<void> {
  const head = await readHead(writer);
  const rules = await loadRules(writer, head.epoch);
  const tx = new Transaction(
    Object.assign(writer, { head }),
    rules,
    new ConversationCache(),
    Math.max(clock(), head.clock),
  );
  // An empty ledger has yet to get its first entry, which names the format.
  if (head.size > 0) tx.append({ actor, type: "upgraded", change: { from, to: FORMAT_VERSION } });
  await tx.commit();
}

/** Brings a store to the current format in one transaction, unless another process does so first. */
export async function upgradeStore(database: Database, upgrade: Upgrade): Promise<void> {
  await database.changeSchema(async (writer) => {
    const { format } = requireKnownFormat((await one(writer, SELECT_META)) as MetaRow, database.place);
    if (format === FORMAT_VERSION) return;
    await runSteps(writer, database, format, upgrade);
    await upgrade.check?.(writer);
    await commitWithEntry(writer, format, upgrade);
  });
  database.meta = { ...database.meta, format: FORMAT_VERSION };
}
