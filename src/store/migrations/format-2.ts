import { alertEvent, alertState, delivery, webhook } from "../alert-tables.js";
import { int, maybe, text } from "../columns.js";
import { hiding, learningLease, learningTask } from "../learning-tables.js";
import { STATUS_CHANGE_INDEX } from "../ledger-index.js";
import { sql } from "../sql.js";
import { ledgerPack, taint } from "../tables.js";
import { embedder, vector } from "../vector-tables.js";
import { reindex } from "./reindex.js";
import {
  addColumn,
  backfill,
  createIndex,
  createTable,
  type Migration,
  renameColumn,
  renameTable,
  type Step,
  statements,
} from "./steps.js";

const UPGRADED = "This store has been upgraded to a newer format. Upgrade agent-custody in this process too.";

/** `meta` and `record` stay open, for the processes that are opening the store meanwhile. */
const LOCKED = (
  "head ledger subtree setting conversation opening node edge evidence memory memory_text unindexing plan refusal " +
  "hit taint shelf tally mirror copy search"
).split(" ");

/**
 * A process of format 1 checks the format only when it opens the store, but reads `head` first under every lock, and
 * in every recall. A view takes that table's place, and fails with the reason.
 */
const stopFormat1: Step[] = [
  // `head` first, as writers do, to wait for a commit that is under way.
  statements((dialect) => dialect.lockTables(LOCKED)),
  renameTable("head", "ledger_head"),
  statements((dialect) => {
    const columns = ["epoch", "nodes", "searchable", "observing"].map(
      (name) => `${dialect.failure(UPGRADED)} AS ${name}`,
    );
    return [`CREATE VIEW #head AS SELECT ${columns.join(", ")}`];
  }),
];

export const toFormat2: Migration = {
  format: 2,
  steps: [
    ...stopFormat1,

    renameTable("hit", "revocation"),
    renameTable("shelf", "partition_size"),
    renameColumn("node", "landed", "final_url"),
    renameColumn("node", "ident", "event_digest"),
    renameColumn("memory", "anchor", "quote_or_turn"),
    renameColumn("memory", "slot", "key_digest"),
    renameColumn("memory", "hides", "trusted_context"),
    renameColumn("memory", "gist", "excerpt_digest"),

    addColumn("node", "answers", maybe(int())),
    addColumn("node", "prefix", maybe(text())),
    createIndex("node", 3, "(conv, id) WHERE kind = 'reset'"),
    createIndex("node", 4, "(conv, id) WHERE kind = 'recall'"),
    // Its key gains a column, which SQLite can do only in a new table.
    renameTable("taint", "old_taint"),
    createTable(taint),
    statements(() => ["INSERT INTO #taint SELECT conv, incident, node FROM #old_taint", "DROP TABLE #old_taint"]),

    // Before any step that changes `terms`.
    addColumn("memory_text", "committed_terms", maybe(text())),
    backfill("Keeping the search terms that old entries commit to", "memory_text", (writer, first, last) =>
      writer.run(sql`UPDATE #memory_text SET committed_terms = terms WHERE id BETWEEN ${first} AND ${last}`),
    ),

    addColumn("memory", "expires", maybe(int())),
    addColumn("memory", "standing", maybe(int())),
    addColumn("memory", "fact", maybe(int())),
    createIndex("memory", 3, "(expires) WHERE expires IS NOT NULL"),
    createIndex("memory", 4, "(fact) WHERE fact IS NOT NULL"),
    createIndex("memory", 5, "(owner, scope, id) WHERE owner <> ''"),
    addColumn("memory_text", "evidence", maybe(text())),
    addColumn("mirror", "expired_through", int(), "0"),
    createTable(hiding),
    createTable(learningTask),
    createTable(learningLease),

    addColumn("evidence", "kept_since", int(), "0"),
    backfill("Dating the text of events", "evidence", (writer, first, last) =>
      writer.run(sql`
        UPDATE #evidence AS e SET kept_since = (
          SELECT COALESCE(c.written, n.seen) FROM #node n JOIN #conversation c ON c.id = n.conv WHERE n.id = e.id)
        WHERE e.id BETWEEN ${first} AND ${last}`),
    ),
    createIndex("evidence", 1, "(kept_since)"),
    statements(() => ["DROP INDEX #conversation_3", "ALTER TABLE #conversation DROP COLUMN written"]),
    renameColumn("conversation", "dropped", "evidence_version"),
    addColumn("conversation", "name_digest", maybe(text())),
    addColumn("node", "restated", maybe(int())),
    addColumn("node", "held_at", maybe(int())),
    addColumn("node", "remnant", maybe(text())),
    addColumn("node", "layout", maybe(text())),
    addColumn("node", "items", maybe(text())),
    createIndex("memory", 6, "(id) WHERE erased = 1"),

    addColumn("memory", "format", int(), "1"),
    createIndex(
      "memory",
      7,
      "(key_digest, at, id) WHERE key_digest IS NOT NULL AND (trusted_context = 1 OR hold = 'approved')",
    ),
    addColumn("copy", "version", maybe(text())),
    createIndex("memory", 8, "(owner, scope) WHERE standing = 1"),
    createIndex("memory", 9, "(digest, owner, scope, id) WHERE hold IS NOT NULL"),
    createIndex("memory", 10, "(scope, owner, id) WHERE hold = 'provisional'"),
    createIndex("memory", 11, "(digest, owner, scope, id) WHERE fact IS NOT NULL"),

    addColumn("memory_text", "metadata", maybe(text())),
    createIndex("conversation", 3, "(owner, scope)"),
    createIndex("conversation", 4, "(name, scope)"),
    createIndex("conversation", 5, "(name_digest) WHERE name_digest IS NOT NULL"),
    addColumn("ledger_head", "latest_clock", int(), "0"),
    createIndex("ledger", 1, STATUS_CHANGE_INDEX),
    // The old entries stay as they are: packing them would lengthen the upgrade, and shrink no file.
    createTable(ledgerPack),

    ...reindex,
    createTable(embedder),
    createTable(vector),

    createTable(alertState),
    createTable(alertEvent),
    createTable(webhook),
    createTable(delivery),
  ],
};
