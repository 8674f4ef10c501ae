import { USER_EXPORT_FORMAT } from "../../api/users.js";
import type { Fields } from "../../core/objects.js";
import { STATUSES } from "../../core/vocabulary.js";
import { type ExportedMemory, metadataOf } from "../exported-memory.js";
import { recordedTime } from "../timestamps.js";
import { defined, describe, expectList, expectName, expectText, invalid, isAbsent, optionalName } from "../values.js";

// A user's export, and what `list` gives. Every field that could keep a record from being recalled must be readable,
// since leaving one out would make the record live.

export const isOwnRecord = (record: Fields): boolean =>
  "content" in record && ("basis" in record || "status" in record);

/** The user whose export this is, if it is one. */
export function exportedUser(document: Fields): string | undefined {
  if (document.format !== USER_EXPORT_FORMAT) return undefined;
  if (String(document.version) === "1") return expectName(document.user, '"user"');
  throw invalid(`"version" is ${describe(document.version)}, and only 1 can be read. Upgrade agent-custody.`);
}

function flag(record: Fields, field: string): boolean {
  const value = record[field];
  if (isAbsent(value) || typeof value === "boolean") return value === true;
  throw invalid(`"${field}" is ${describe(value)}. Write it as true or false.`);
}

export function readOwnRecord(record: Fields, owner: string | undefined): ExportedMemory {
  const status = STATUSES.find((each) => each === record.status);
  if (!status) throw invalid(`"status" is ${describe(record.status)}. It must be one of ${STATUSES.join(", ")}.`);
  if (isAbsent(record.basis)) throw invalid('"basis" is missing. Export the file again, with all its fields.');
  const id = expectName(record.id, '"id"');
  const at = recordedTime(record.at, "at");
  return defined({
    text: expectText(record.recalledAs ?? record.content, "content"),
    user: owner ?? optionalName(record.user, '"user"'),
    at: flag(record, "undated") ? undefined : at,
    expires: recordedTime(record.expires, "expires"),
    key: flag(record, "untrustedKey") ? undefined : optionalName(record.key, '"key"'),
    standing: flag(record, "standing") || undefined,
    metadata: metadataOf(record),
    provenance: {
      id,
      at,
      fact: optionalName(record.repeats, '"repeats"') ?? id,
      // An expired one would otherwise come back as ordinary history.
      status:
        status === "expired" && (record.review === "provisional" || !isAbsent(record.unverified))
          ? "provisional"
          : status,
      scope: expectName(record.scope, '"scope"'),
      shared: flag(record, "shared"),
      basis: expectList(record.basis, "basis").map((each) => expectText(each, "basis")),
      observed: record.review === "observed",
    },
  });
}
