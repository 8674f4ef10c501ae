import { Query } from "./sql.js";

// The database keeps this index itself, so it cannot disagree with the entries, and `verify` has nothing to check.

/** The types of entry that change the status of a memory that is already stored. */
export const STATUS_CHANGES = [
  "review",
  "redaction",
  "hiding",
  "erasure",
  "policy",
  "incident-opened",
  "incident-amended",
  "incident-lifted",
  "upgraded",
] as const;
export type StatusChange = (typeof STATUS_CHANGES)[number];

export const isStatusChange = (type: string): type is StatusChange => STATUS_CHANGES.includes(type as StatusChange);

/** Canonical JSON puts `type` last. Testing the last characters costs a write far less than parsing would. */
const ENDING = "substr(body, length(body) - 7)";

const endsAs = (types: readonly StatusChange[]): string =>
  `${ENDING} IN (${types.map((type) => `'${`${type}"}`.slice(-8)}'`).join(", ")})`;

export const STATUS_CHANGE_INDEX = `(${ENDING}, id) WHERE ${endsAs(STATUS_CHANGES)}`;

/** True of these types, and of any other that ends alike. SQLite uses the index only if its condition is repeated. */
export const mayBeOfType = (types: readonly StatusChange[] = STATUS_CHANGES): Query =>
  new Query(`${endsAs(types)} AND ${endsAs(STATUS_CHANGES)}`);
