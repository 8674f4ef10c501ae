import { int, maybe, type RowOf, replacing, table, text } from "./columns.js";

export const mirror = table({
  name: "mirror",
  columns: {
    name: text(),
    /** A JSON list, or `null` in JSON for every scope. */
    scopes: text(),
    retains: maybe(text()),
    attached: int(),
    /** The cursor: what the first `entries` of the ledger did to the first `nodes` is in `copy`. */
    entries: int(),
    nodes: int(),
    failed: maybe(int()),
    failure: maybe(text()),
    /** The error's own words, which may quote a memory, so an erasure drops them. */
    detail: maybe(text()),
    /** The rest of the cursor: what had expired by this time is in `copy`. */
    expired_through: int(),
  },
  key: ["name"],
  merge: replacing("retains"),
});

/** What each mirror has, may have or is owed. A row says `maybe` on disk before any text leaves. */
export const copy = table({
  name: "copy",
  columns: {
    mirror: text(),
    memory: int(),
    /** 1 if the memory was live when last looked at. */
    wanted: int(),
    there: text<"no" | "maybe" | "yes">(),
    ref: maybe(text()),
    /** 1 if its text went to a mirror that may keep it after a delete. */
    retained: int(),
    /** Set while something is owed: since when, and when it may next be claimed. */
    since: maybe(int()),
    due: maybe(int()),
    lease: maybe(text()),
    failures: int(),
    /** Stands for the text that was sent, if that is a quote from which words can be cut. */
    version: maybe(text()),
  },
  key: ["mirror", "memory"],
  indexes: ["(mirror, wanted, due) WHERE due IS NOT NULL"],
  merge: replacing("wanted", "there", "ref", "retained", "since", "due", "lease", "failures", "version"),
});

export type MirrorRow = RowOf<typeof mirror>;
export type CopyRow = RowOf<typeof copy>;
