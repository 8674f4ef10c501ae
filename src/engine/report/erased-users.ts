import type { ReportedIncident, ReportRow } from "../../api/report.js";
import { readErasedOwners } from "../../store/queries/report.js";
import type { Store } from "../../store/store.js";
import { ownerOf } from "../conversations/conversation-ref.js";

const MASK = "[erased user]";

/** Ways to cut text into what may be ids, the widest first: `auth0|u-42` is one id, and `user:u-42` holds one. */
const WORDS = [
  /[\p{L}\p{N}](?:[\p{L}\p{N}@._+|:/=-]*[\p{L}\p{N}])?/gu,
  /[\p{L}\p{N}](?:[\p{L}\p{N}@._+-]*[\p{L}\p{N}])?/gu,
];

type Row = ReportRow | ReportedIncident;

/** Passes what people typed in a row through `edit`. */
function editTyped(row: Row, edit: (text: string) => string): void {
  row.reason &&= edit(row.reason);
  if ("actor" in row) row.actor = edit(row.actor);
  else row.by = edit(row.by);
}

/**
 * People write a user's id in a reason, and most often in the reason for erasing them. The ledger must keep that, but
 * a report goes to others. The keyed digest that an erasure leaves tells which words are such ids.
 */
export async function maskErasedUsers(store: Store, rows: Row[]): Promise<void> {
  const words = new Set<string>();
  for (const row of rows) {
    editTyped(row, (text) => {
      for (const word of [text, ...WORDS.flatMap((pattern) => text.match(pattern) ?? [])]) words.add(word);
      return text;
    });
  }
  const byOwner = new Map([...words].map((word) => [ownerOf(store, word), word]));
  const erased = new Set(
    (await readErasedOwners(store.reader, [...byOwner.keys()])).map((owner) => byOwner.get(owner)),
  );
  const mask = (word: string): string => (erased.has(word) ? MASK : word);
  for (const row of rows)
    editTyped(row, (text) => WORDS.reduce((left, pattern) => left.replace(pattern, mask), mask(text)));
}
