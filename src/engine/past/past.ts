import { CustodyError } from "../../core/errors.js";
import type { NormalPolicy } from "../../core/policy.js";
import type { Incident } from "../../core/selector.js";
import { parseTime, requireBegun, type TimeInput } from "../../core/time.js";
import { type Reader, readHead } from "../../store/database.js";
import { type Past, readerOfPast } from "../../store/past-tables.js";
import { lastEntryAt, lastNodeOf, lastStatusChange, readStatusChanges } from "../../store/queries/history.js";
import { readRecord } from "../../store/queries/records.js";
import { loadRules } from "../../store/queries/rules.js";
import { readEntries } from "../../store/queries/tree.js";
import type { Session } from "../../store/session.js";
import { Store } from "../../store/store.js";
import { erasuresAt, incidentsAt, liftOf } from "./reaches.js";
import { erasedAfter, hidingsAt, reviewsAt } from "./statuses.js";

/** Each store's latest answer, since a person pages through one moment, or asks why of several memories at it. */
const latest = new WeakMap<Store, { lastChange: number; past: Past }>();

async function wasObserving(reader: Reader, entry: number): Promise<boolean> {
  // The first entry states the first policy.
  const stated =
    (await readStatusChanges(reader, ["policy"], -1, entry)).at(-1) ?? (await readEntries(reader, [0])).get(0);
  const policy = await readRecord<NormalPolicy>(reader, "policy-version", String(stated?.change?.policy));
  return policy?.mode === "observe";
}

async function workOutPast(reader: Reader, entry: number): Promise<Past> {
  const head = await readHead(reader);
  const point = { entry, nodes: await lastNodeOf(reader, head.nodes, entry) };
  const { incidents } = await loadRules(reader, head.epoch);
  const erasures = await readStatusChanges(reader, ["erasure"]);
  return {
    ...point,
    ...(await reviewsAt(reader, point)),
    ...(await hidingsAt(reader, point)),
    observing: Number(await wasObserving(reader, entry)),
    erasedSince: erasedAfter(erasures, point),
    reaches: [...(await incidentsAt(reader, incidents, point)), ...(await erasuresAt(reader, erasures, point))],
  };
}

async function pastAfter(store: Store, reader: Reader, entry: number): Promise<Past> {
  const lastChange = await lastStatusChange(reader);
  const known = latest.get(store);
  if (known?.past.entry === entry && known.lastChange === lastChange) return known.past;
  const past = await workOutPast(reader, entry);
  latest.set(store, { lastChange, past });
  return past;
}

/** One snapshot serves it all, since the past is held as its differences from the present. */
function readPast<Result>(
  { store, caller }: Session,
  find: (reader: Reader) => Promise<{ entry: number; time: number }>,
  read: (then: Session) => Promise<Result>,
): Promise<Result> {
  return store.database.snapshot(async (snapshot) => {
    const { entry, time } = await find(snapshot);
    const then = new Store(store.database, () => time, readerOfPast(snapshot, await pastAfter(store, snapshot, entry)));
    then.refusal = new CustodyError("store-read-only", "A view of the past (asOf) is read-only.");
    return read({ store: then, caller });
  });
}

/** Lets a use case that only reads answer as it would have at the request's `asOf`. */
export function withAsOf<Request extends { asOf?: TimeInput }, Result>(
  useCase: (session: Session, request: Request) => Promise<Result>,
): (session: Session, request: Request) => Promise<Result> {
  return async (session, request) => {
    if (request.asOf === undefined) return useCase(session, request);
    const now = session.store.clock();
    const time = parseTime(request.asOf, "asOf", now);
    requireBegun(time, "asOf", now);
    const find = async (reader: Reader): Promise<{ entry: number; time: number }> => {
      const { size } = await readHead(reader);
      // The ledger's time can be a little ahead of the clock.
      return { entry: time >= now ? size - 1 : await lastEntryAt(reader, size, time), time };
    };
    return readPast(session, find, (then) => useCase(then, request));
  };
}

/** Reads the store as it was just before an incident was lifted. */
export function beforeLift<Result>(
  session: Session,
  incident: Incident,
  read: (then: Session) => Promise<Result>,
): Promise<Result> {
  const find = async (reader: Reader): Promise<{ entry: number; time: number }> => {
    const { index, time } = await liftOf(reader, incident);
    return { entry: index - 1, time: Date.parse(time) };
  };
  return readPast(session, find, read);
}
