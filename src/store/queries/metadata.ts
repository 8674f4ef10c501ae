import type { Where } from "../../api/metadata.js";
import { metadataPattern } from "../../core/metadata.js";
import { allOf, anyOf, exists, type Query, sql } from "../sql.js";

/** The one test for a substring that both databases have, and that neither takes as a pattern. */
const holds = (text: Query, part: string): Query => sql`replace(${text}, ${part}, '') <> ${text}`;

/** A condition on the metadata of `m`, if the filter names a field. */
export function hasMetadata(where: Where = {}): Query | undefined {
  const fields = Object.entries(where).map(([field, wanted]) =>
    anyOf(...[wanted].flat().map((value) => holds(sql`d.metadata`, metadataPattern(field, value)))),
  );
  if (fields.length === 0) return undefined;
  return exists(sql`SELECT 1 FROM #memory_text d WHERE d.id = m.id AND ${allOf(...fields)}`);
}
