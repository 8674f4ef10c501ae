import type { AmendOptions, IncidentSummary, SourceSelector } from "../../api/incidents.js";
import { scopeToChange, sees } from "../../core/caller.js";
import { CustodyError } from "../../core/errors.js";
import { formatId, nodeId, notFound, requireId } from "../../core/ids.js";
import { namesOfItem, selectedItem } from "../../core/items.js";
import type { Incident, Selector } from "../../core/selector.js";
import { isNow, isoTime, isoTimeOrNull, lacksZone, parseBound, requireBegun, requireWindow } from "../../core/time.js";
import { keptUrl } from "../../core/urls.js";
import { itemDigestOf, nameDigestOf } from "../../ledger/digests.js";
import { withRepeats } from "../../store/queries/hiding.js";
import { readNodes } from "../../store/queries/lineage.js";
import type { Session } from "../../store/session.js";
import { withCopies } from "../memories/copies.js";

type Window = Pick<Selector, "since" | "until" | "strict">;
type WindowInput = Pick<AmendOptions, "since" | "until" | "strict">;

const ALL_TIME: Window = { since: null, until: null, strict: false };

/** `binding` is false for a preview, which must write nothing. */
export async function resolveWindow(
  { store }: Session,
  input: WindowInput,
  current: Window,
  binding: boolean,
): Promise<Window> {
  const resolve = async (field: "since" | "until"): Promise<number | null> => {
    const given = input[field];
    if (given === undefined) return current[field];
    // Within one millisecond, or between hosts, a clock cannot say what came first. The ledger's own time can.
    if (isNow(given)) return binding ? store.commit({ run: (tx) => tx.tick() }) : store.clock() + 1;
    const time = parseBound(given, field, store.clock());
    // Such an incident would withdraw nothing, and its author would think that it had.
    if (field === "since" && time !== null && time !== current.since) requireBegun(time, field, store.clock());
    return time;
  };
  const since = await resolve("since");
  const until = await resolve("until");
  requireWindow(since, until);
  return { since, until, strict: input.strict ?? current.strict };
}

export const zoneWarnings = (input: WindowInput): string[] =>
  (["since", "until"] as const)
    .filter((field) => lacksZone(input[field]))
    .map((field) => `${field} ${input[field]} names no zone, so it was read as UTC.`);

/** The numbers of these records, each of which must exist within the scope, and of the repeats of any fact among them. */
export async function resolveIds({ store, caller }: Session, given: string | string[]): Promise<number[]> {
  const names = [...new Set([given].flat())];
  const nodes = await readNodes(
    store.reader,
    names.map((name) => requireId(name, "mem", "evt", "plan")),
  );
  const known = new Set(nodes.filter(({ scope }) => sees(caller, scope)).map(({ kind, id }) => nodeId(kind, id)));
  const missing = names.find((name) => !known.has(name));
  if (missing !== undefined) throw notFound(missing);
  const ids = nodes.map(({ id }) => id);
  return (await withRepeats(store.reader, ids)).sort((a, b) => a - b);
}

export async function resolveSelector(
  session: Session,
  input: SourceSelector & WindowInput,
  binding: boolean,
): Promise<Selector> {
  const { tool, revision, url, item, agent, conversation, id } = input;
  if (item !== undefined && tool === undefined)
    throw new CustodyError("invalid-input", "item: give the tool too, since its rule says where to find the item.");
  if (item !== undefined && namesOfItem(item).length === 0)
    throw new CustodyError("invalid-input", "item: give a value that the tool's results have, such as an address.");
  if ([tool, revision, url, agent, conversation, id].every((given) => given === undefined)) {
    throw new CustodyError(
      "invalid-input",
      "Say which source is meant: give a tool, revision, url, agent, conversation or id.",
    );
  }
  if (url !== undefined && /[?#]/.test(url)) {
    throw new CustodyError(
      "invalid-input",
      "url: a prefix is an origin and a path. Remove the part from ? or # on, or select the event by id.",
    );
  }
  const scope = scopeToChange(session.caller, input.scope);
  const window = await resolveWindow(session, input, ALL_TIME, binding);
  const { reader, database } = session.store;
  const records =
    id === undefined ? undefined : await readNodes(reader, await withCopies(reader, await resolveIds(session, id)));
  records?.sort((a, b) => a.id - b.id);
  return {
    tool,
    revision,
    url: keptUrl(url) ?? undefined,
    item,
    itemDigest: item && itemDigestOf(database.meta.secret, selectedItem(item)),
    agent,
    conversation,
    ids: records?.map((record) => record.id),
    named: records?.map((record) => nodeId(record.kind, record.id)),
    scope,
    ...window,
    conversationDigest: conversation && nameDigestOf(database.meta.secret, conversation),
  };
}

export function describeSelector(selector: Selector): Pick<IncidentSummary, "selector" | "since" | "until" | "strict"> {
  const { tool, revision, url, item, agent, conversation, named, scope } = selector;
  const given = Object.entries({ tool, revision, url, item, agent, conversation, id: named, scope }).filter(
    ([, value]) => value !== undefined,
  );
  return {
    selector: Object.fromEntries(given),
    since: isoTimeOrNull(selector.since),
    until: isoTimeOrNull(selector.until),
    strict: selector.strict,
  };
}

export const versionOf = ({ history }: Incident): string => String(history.length);

export function summarize(incident: Incident): IncidentSummary {
  const history = incident.history.map((change) => ({
    ...change,
    at: isoTime(change.at),
    since: isoTimeOrNull(change.since),
    until: isoTimeOrNull(change.until),
  }));
  const { reason, by, at } = history[0] as IncidentSummary["history"][number];
  const status = incident.lifted ? "lifted" : "standing";
  return {
    id: formatId("inc", incident.id),
    status,
    version: versionOf(incident),
    ...describeSelector(incident.selector),
    reason,
    by,
    openedAt: at,
    history,
  };
}
