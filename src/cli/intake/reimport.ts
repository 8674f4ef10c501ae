import type { Custody } from "../../api/custody.js";
import type { MemoryRecord } from "../../api/memories.js";
import { CustodyError } from "../../core/errors.js";
import { groupBy } from "../../core/groups.js";
import { canonicalKey } from "../../core/keys.js";
import { compilePolicy } from "../../core/policy.js";
import { within } from "../../core/scope.js";
import { fold } from "../../core/text/fold.js";
import type { ExportedMemory, Provenance } from "../../transcripts/exported-memory.js";
import { pages } from "../options.js";

// Which records of our own exports come back. A file is only someone's word: it can never be worth more than the
// store that wrote it, nor undo what this store has decided since.

const PAGE = 2000;

/** A record with the place that it is to have here. */
export interface Placed extends ExportedMemory {
  scope: string;
  shared?: boolean;
  /** Its class is `unknown`, whatever the import's. */
  unverified?: boolean;
  /** Where the file has it. */
  place: string;
}

export interface Selection {
  chosen: Placed[];
  /** How many were left out for each status, which is the file's or, if it differs, this store's. */
  leftOut: Record<string, number>;
}

export type OwnRecord = Placed & { provenance: Provenance };

/** Records keep their scopes if all lie within the one given. Otherwise the outermost moves there, with those below it. */
export function scopeMapper(scopes: readonly string[], target: string): (scope: string) => string {
  if (scopes.every((scope) => within(target, scope))) return (scope) => scope;
  const root = scopes.reduce((shortest, scope) => (scope.length < shortest.length ? scope : shortest));
  const apart = scopes.find((scope) => !within(root, scope));
  if (apart === undefined) return (scope) => target + scope.slice(root.length);
  throw new CustodyError(
    "invalid-input",
    `The file has records of ${root} and of ${apart}, which must not be merged. ` +
      "Give a --scope that holds both, or export and import one scope at a time.",
  );
}

const isCurrent = ({ provenance: { status }, expires = Infinity }: OwnRecord): boolean =>
  status === "live" || (status === "expired" && expires <= Date.now());

const textIn = (scope: string, user: string | null | undefined, text: string): string =>
  `${scope}\n${user ?? ""}\n${fold(text)}`;

const recordIn = (scope: string, id: string, at: number | undefined): string => `${scope}\n${id}\n${at}`;

function namesOf({ id, scope, user, status, conversation, at, content, excerpt, recalledAs }: MemoryRecord): string[] {
  if (status !== "erased") return [content, excerpt, recalledAs ?? content].map((text) => textIn(scope, user, text));
  // One that was erased by itself is known by its id and time. A user who was erased whole may bring their export back.
  return conversation === null ? [] : [recordIn(scope, id, Date.parse(at))];
}

const namesFor = ({ scope, user, text, provenance }: OwnRecord): string[] => [
  textIn(scope, user, text),
  recordIn(provenance.scope, provenance.id, provenance.at),
];

/** The statuses of the memories here that equal a candidate, by the name that they share. */
async function statusesHere(custody: Custody, scope: string, candidates: OwnRecord[]): Promise<Map<string, string[]>> {
  const found = new Map(candidates.flatMap(namesFor).map((name): [string, string[]] => [name, []]));
  const users = new Set(candidates.map(({ user }) => user));
  const user = users.size === 1 ? candidates[0]?.user : undefined;
  for await (const items of pages((after) => custody.list({ scope, user, status: "any", limit: PAGE, after })))
    for (const item of items) for (const name of namesOf(item)) found.get(name)?.push(item.status);
  return found;
}

const latest = (witnesses: OwnRecord[]): OwnRecord => witnesses.reduce((a, b) => ((b.at ?? 0) < (a.at ?? 0) ? a : b));

/** Every record becomes a note, so two under one key would hide each other, which they did not do before. */
function withSoleKeys(records: OwnRecord[]): OwnRecord[] {
  const keyOf = ({ scope, user, shared, key }: OwnRecord): string =>
    JSON.stringify([scope, user, shared, key && canonicalKey(key)]);
  const holders = groupBy(records, keyOf);
  return records.map((record) => (holders.get(keyOf(record))?.length === 1 ? record : { ...record, key: undefined }));
}

export async function selectOwn(custody: Custody, scope: string, records: OwnRecord[]): Promise<Selection> {
  const leftOut: Record<string, number> = {};
  const leaveOut = (status: string): false => {
    leftOut[status] = (leftOut[status] ?? 0) + 1;
    return false;
  };
  const current = records.filter((record) => isCurrent(record) || leaveOut(record.provenance.status));
  if (current.length === 0) return { chosen: [], leftOut };
  const facts = groupBy(current, (record) => JSON.stringify([record.scope, record.user, record.provenance.fact]));
  const candidates = withSoleKeys([...facts.values()].map(latest));
  const here = await statusesHere(custody, scope, candidates);
  const fresh = candidates.filter((record) => {
    const statuses = namesFor(record).flatMap((name) => here.get(name) ?? []);
    if (statuses.includes(record.provenance.status)) return false;
    const withdrawn = statuses.find((status) => !["live", "provisional", "expired"].includes(status));
    return withdrawn === undefined || leaveOut(withdrawn);
  });
  const { trusted } = compilePolicy((await custody.policy.current()).policy);
  const isDoubtful = ({ basis, observed }: Provenance): boolean => observed || basis.some((each) => !trusted.has(each));
  return { chosen: fresh.map((record) => ({ ...record, unverified: isDoubtful(record.provenance) })), leftOut };
}
