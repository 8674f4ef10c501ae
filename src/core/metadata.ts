import { canonicalJson } from "./canonical.js";
import { jsonText } from "./decode.js";
import { CustodyError } from "./errors.js";
import { LIMITS } from "./limits.js";
import type { Fields } from "./objects.js";

// Metadata is stored as its JSON on one line, and then a line for each field and value that a filter can match.
// A filter is then a search for a line, which both databases answer alike. Their JSON operators do not.

export type Scalar = string | number | boolean | null;

const isScalar = (value: unknown): value is Scalar => value === null || typeof value !== "object";

const lineOf = (field: string, value: Scalar): string => JSON.stringify([field, value]);

/** What the stored form holds if the field has this value, or is a list that holds it. */
export const metadataPattern = (field: string, value: Scalar): string => `\n${lineOf(field, value)}\n`;

/** The stored form, which is equal for equal metadata. Absent if there is no field. */
export function encodeMetadata(given: Fields | undefined): string | undefined {
  if (given === undefined) return undefined;
  const metadata = JSON.parse(jsonText(given, "metadata", LIMITS.metadataLength)) as Fields;
  const fields = Object.keys(metadata).sort();
  if (fields.length === 0) return undefined;
  if (fields.some((field) => field.length > LIMITS.keyLength)) {
    throw new CustodyError(
      "limit-exceeded",
      `metadata has a field whose name is over ${LIMITS.keyLength} characters. Give it a shorter one.`,
    );
  }
  const lines = fields.flatMap((field) =>
    [metadata[field]]
      .flat()
      .filter(isScalar)
      .map((value) => lineOf(field, value)),
  );
  return `${[canonicalJson(metadata), ...new Set(lines)].join("\n")}\n`;
}

export const decodeMetadata = (stored: string): Fields => JSON.parse(stored.slice(0, stored.indexOf("\n"))) as Fields;
