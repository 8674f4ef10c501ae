import type { Fields } from "../../core/objects.js";
import { DAY, LAST_TIME } from "../../core/time.js";
import { type ExportedMemory, metadataOf } from "../exported-memory.js";
import { userOf } from "../speakers.js";
import { recordedTime } from "../timestamps.js";
import { decodeJson, defined, expectList, expectText, isAbsent } from "../values.js";

/** How many records `getAll` returns unless it is asked for more. */
export const MEM0_DEFAULT_PAGE = 20;

const TIME_FIELDS = ["updated_at", "updatedAt", "createdAt", "created_at"];
const EXPIRY_FIELDS = ["expiration_date", "expirationDate"];
const SESSION_FIELDS = ["run_id", "runId", "session_id", "sessionId"];
const DATE_ALONE = /^\s*\d{4}[-/.]\d\d?[-/.]\d\d?\s*$/;

/** mem0 shows a memory until the end of its date, in UTC. The open-source version puts that date in the metadata. */
function expiryOf(...holders: Fields[]): number | undefined {
  for (const holder of holders) {
    const field = EXPIRY_FIELDS.find((name) => holder[name]);
    if (field === undefined) continue;
    const time = recordedTime(holder[field], field) as number;
    return Math.min(DATE_ALONE.test(String(holder[field])) ? time + DAY : time, LAST_TIME);
  }
  return undefined;
}

/** A field of the record's own metadata is never lost to its categories. */
function withCategories(metadata: Fields | undefined, record: Fields): Fields | undefined {
  const categories = expectList(record.categories, "categories").map((each) => expectText(each, "categories"));
  if (categories.length === 0) return metadata;
  const own = isAbsent(metadata?.categories) ? [] : [metadata.categories].flat();
  return { ...metadata, categories: [...new Set([...own, ...categories])] };
}

export function readMem0Record(record: Fields): ExportedMemory {
  const changed = TIME_FIELDS.find((field) => record[field]) ?? "created_at";
  const user = userOf(record);
  // An export that passed through a database column holds its metadata as text.
  const metadata = metadataOf({ metadata: decodeJson(record.metadata) || undefined });
  return defined({
    text: expectText(record.memory ?? "", "memory"),
    user,
    ofSession: (!user && SESSION_FIELDS.some((field) => record[field])) || undefined,
    at: recordedTime(record[changed], changed),
    expires: expiryOf(record, metadata ?? {}),
    metadata: withCategories(metadata, record),
  });
}
