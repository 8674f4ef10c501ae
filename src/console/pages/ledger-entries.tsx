import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { nodeId } from "../../core/ids.js";
import { ENTRY_TYPES, type Entry, type EntryType, readableEntry } from "../../ledger/entries.js";
import { decidedIds } from "../../ledger/records.js";
import { call } from "../api.js";
import { figure } from "../format.js";
import { usePages } from "../load.js";
import { go, href, type Params } from "../route.js";
import { Dialog } from "../ui/dialog.js";
import { Field, Form, Select } from "../ui/form.js";
import { Badge, Button, Card, IdLink, Time } from "../ui/parts.js";
import { Empty, Loaded, Pager } from "../ui/states.js";
import { Table } from "../ui/table.js";

const PAGE = 50;
const NODES_NAMED = 6;
const ANY_TYPE = "any";
const TIME_HINT = "A time such as 2026-08-14 09:30, or a span such as 3d";

/** `entry` is absent if the leaf is unreadable. */
interface Row {
  leaf: string;
  entry?: Entry;
}

function gist({ decision, change, nodes = [] }: Entry): string {
  if (decision) {
    const stored = nodes.filter(({ kind }) => kind === "memory").map(({ kind, id }) => nodeId(kind, id));
    const claim = `${decision.facts?.claimedAuthority ?? "proposal"} from ${decision.source}`;
    return [claim, decision.rule, ...stored, decision.repeats && "repeat"].filter(Boolean).join(" · ");
  }
  const details = Object.entries(change ?? {}).filter(
    ([, value]) => typeof value === "string" || typeof value === "number",
  );
  if (details.length > 0) return details.map(([name, value]) => `${name}: ${value}`).join(" · ");
  const named = nodes.slice(0, NODES_NAMED).map(({ kind, tool }) => tool ?? kind);
  return `${named.join(", ")}${nodes.length > NODES_NAMED ? ` and ${figure(nodes.length - NODES_NAMED)} more` : ""}`;
}

function Review({ entry }: { entry: Entry }): JSX.Element {
  const ids = [...decidedIds(entry)];
  const { hold, by, reason } = entry.change ?? {};
  return (
    <>
      {hold}
      {by === "user" && " by its user"}
      {ids.slice(0, NODES_NAMED).map((id) => [" ", <IdLink key={id} id={id} />])}
      {ids.length > NODES_NAMED && ` and ${figure(ids.length - NODES_NAMED)} more`}
      {typeof reason === "string" && ` · ${reason}`}
    </>
  );
}

function what({ entry }: Row): ComponentChildren {
  if (!entry) return "This entry is damaged. Verify the chain to see where the fault is.";
  return entry.type === "review" ? <Review entry={entry} /> : gist(entry);
}

const Opened = ({ leaf, entry, onClose }: Row & { onClose(): void }): JSX.Element => (
  <Dialog title={entry ? `Entry ${entry.index}` : "An unreadable entry"} onClose={onClose}>
    <textarea
      class="mono"
      readOnly
      rows={20}
      aria-label="The entry as JSON"
      value={entry ? JSON.stringify(entry, null, 2) : leaf}
    />
    <div class="row end">
      {entry?.decision && (
        <a class="button" href={href("memories", { entry: String(entry.index) })}>
          Explain this decision
        </a>
      )}
      <Button onClick={onClose}>Close</Button>
    </div>
  </Dialog>
);

export function EntryFilters({ params }: { params: Params }): JSX.Element {
  const submit = ({ type, ...rest }: Params): void =>
    go("ledger", { ...rest, type: type === ANY_TYPE ? undefined : type });
  return (
    <Form key={JSON.stringify(params)} class="filters" onSubmit={submit}>
      <Field label="From (UTC)" name="since" placeholder="The start" title={TIME_HINT} defaultValue={params.since} />
      <Field label="Before (UTC)" name="until" placeholder="Now" title={TIME_HINT} defaultValue={params.until} />
      <Field label="Scope" name="scope" placeholder="All" defaultValue={params.scope} />
      <Select label="Type" name="type" options={[ANY_TYPE, ...ENTRY_TYPES]} initial={params.type} />
      <Button>Filter</Button>
    </Form>
  );
}

export function Entries({ params }: { params: Params }): JSX.Element {
  const { entry: from, since, until, scope, type } = params;
  const [opened, open] = useState<Row>();
  const start = from && String(Number(from) + 1);
  const filter = { since, until, scope, types: type ? [type as EntryType] : undefined };
  const page = usePages(
    (after) => call("ledger.entries", { ...filter, order: "newest", limit: PAGE, after: after ?? start }),
    [start, filter],
  );
  const jump = (
    <Form class="row" onSubmit={({ entry }) => go("ledger", { entry })}>
      <input
        name="entry"
        type="number"
        min={0}
        aria-label="Entry number"
        placeholder="Entry number"
        defaultValue={from}
      />
      <Button>Go</Button>
    </Form>
  );
  return (
    <Card title="Entries" note="Text, user ids and URL paths appear only as salted commitments." actions={jump} flush>
      <Loaded from={page}>
        {({ items, next }) => (
          <Table
            rows={items.map((leaf): Row => ({ leaf, entry: readableEntry(leaf) }))}
            empty={<Empty title={next ? "No entry on this page matches" : "No entry matches"} />}
            columns={[
              [
                "Entry",
                (row) => (
                  <button type="button" class="link mono" onClick={() => open(row)}>
                    {row.entry?.index ?? "Show"}
                  </button>
                ),
              ],
              ["Time (UTC)", ({ entry }) => entry && <Time at={entry.time} />, "muted"],
              [
                "Kind",
                ({ entry }) =>
                  entry ? (
                    <Badge word={entry.decision?.verdict ?? entry.type} />
                  ) : (
                    <Badge word="unreadable" tone="bad" />
                  ),
              ],
              ["What", what, "wide"],
              ["Scope", ({ entry }) => entry?.scope, "muted"],
              ["Actor", ({ entry }) => entry?.actor, "muted"],
              ["Follows", ({ entry }) => <code>{entry?.previous.slice(0, 8)}</code>, "muted"],
            ]}
          />
        )}
      </Loaded>
      <Pager of={page} />
      {opened && <Opened {...opened} onClose={() => open(undefined)} />}
    </Card>
  );
}
