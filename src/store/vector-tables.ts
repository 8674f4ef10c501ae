import { int, maybe, type RowOf, replacing, table, text } from "./columns.js";

// Vectors are derived from the memories' text, and lie outside the ledger. They choose among hits, and admit none.

/** The one embedder whose vectors the store holds. */
export const embedder = table({
  name: "embedder",
  columns: {
    id: int(),
    name: text(),
    dimensions: int(),
    /** A `Noise` in JSON, once it has been measured. */
    noise: maybe(text()),
    /** Every memory up to this id has its row in `vector`. */
    through: int(),
    /** The vectors up to this serial are an earlier embedder's. */
    base_serial: int(),
    last_serial: int(),
    /** Rises whenever a vector is destroyed, so that every process drops its copies. */
    removals: int(),
  },
  key: ["id"],
  merge: replacing("name", "dimensions", "noise", "through", "base_serial", "last_serial"),
});

export const vector = table({
  name: "vector",
  columns: {
    id: int(),
    scope: text(),
    owner: text(),
    /** The order of writing. Null, like `data`, for a memory that was not live or could not be embedded. */
    serial: maybe(int()),
    /** One vector for each part of the text, in base64, with a byte for each dimension. */
    data: maybe(text()),
  },
  key: ["id"],
  indexes: ["(scope, owner, serial) WHERE serial IS NOT NULL", "(id) WHERE serial IS NULL"],
  merge: replacing("serial", "data"),
});

export type EmbedderRow = RowOf<typeof embedder>;
export type VectorRow = RowOf<typeof vector>;
