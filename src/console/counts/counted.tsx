import { type ComponentChildren, createContext, type JSX } from "preact";
import { useContext, useState } from "preact/hooks";
import type { CountedEvent, CountedRecords, GraphInput, RecordsInput } from "../../api/incidents.js";
import { counted } from "../../core/wording.js";
import { call } from "../api.js";
import { figure } from "../format.js";
import { usePages } from "../load.js";
import { Dialog } from "../ui/dialog.js";
import { MemoryTable } from "../ui/memory-table.js";
import { Button, IdLink, Time } from "../ui/parts.js";
import { Empty, Loaded, Notice, Pager } from "../ui/states.js";
import { Table } from "../ui/table.js";
import { PlanTable } from "./plans.js";

const PAGE = 50;

/** A figure on the page, and how to ask for the records that it counts. */
export interface Counted {
  title: string;
  shown: number;
  input: RecordsInput;
}

const EventTable = ({ rows }: { rows: CountedEvent[] }): JSX.Element => (
  <Table
    rows={rows}
    columns={[
      ["Event", ({ id }) => <IdLink id={id} />],
      ["Source", ({ source }) => <code>{source}</code>],
      ["Where", ({ url, conversation }) => url ?? conversation, "wide"],
      ["Scope", ({ scope }) => scope, "muted"],
      ["Time (UTC)", ({ at }) => at && <Time at={at} />, "muted"],
    ]}
  />
);

function Records({ page, shown }: { page: CountedRecords; shown: number }): JSX.Element {
  const { total, elsewhere, memories, actions, events } = page;
  return (
    <div class="stack">
      <p class="muted">
        {counted(total, "record")}, newest first
        {elsewhere > 0 && `, and ${figure(elsewhere)} more outside your scopes`}.
      </p>
      {total + elsewhere !== shown && (
        <Notice tone="warn">The page counted {figure(shown)}. The store has changed since it was loaded.</Notice>
      )}
      <MemoryTable rows={memories} empty={total === 0 && <Empty title="Nothing to show" />} />
      {actions.length > 0 && <PlanTable rows={actions} />}
      <EventTable rows={events} />
    </div>
  );
}

function CountedDialog({ title, shown, input, onClose }: Counted & { onClose(): void }): JSX.Element {
  const pages = usePages(async (after) => {
    const page = await call("incidents.records", { ...input, limit: PAGE, after });
    return { items: [page], next: page.next };
  });
  return (
    <Dialog title={title} onClose={onClose}>
      <div class="counted">
        <Loaded from={pages}>{({ items: [page] }) => page && <Records page={page} shown={shown} />}</Loaded>
        <Pager of={pages} />
      </div>
      <div class="row end">
        <Button onClick={onClose}>Close</Button>
      </div>
    </Dialog>
  );
}

const OpenCount = createContext<(counted: Counted) => void>(() => {});

export const useOpenCount = (): ((counted: Counted) => void) => useContext(OpenCount);

/** Lets the figures inside it open, over the page, so that a window which is being tried out is not lost. */
export function OpenableCounts({ children }: { children: ComponentChildren }): JSX.Element {
  const [opened, open] = useState<Counted>();
  return (
    <OpenCount.Provider value={open}>
      {children}
      {opened && <CountedDialog {...opened} onClose={() => open(undefined)} />}
    </OpenCount.Provider>
  );
}

/** A figure that opens to its records. */
export function Count({ children, ...counted }: Counted & { children?: ComponentChildren }): JSX.Element {
  const open = useOpenCount();
  const text = children ?? figure(counted.shown);
  if (counted.shown === 0) return <>{text}</>;
  return (
    <button type="button" class="count-link" title={counted.title} onClick={() => open(counted)}>
      {text}
    </button>
  );
}

/** Gives the figures of one report their way to be opened. */
export const countsOf =
  (subject: GraphInput) =>
  (count: RecordsInput["count"], title: string, shown: number, inScope?: string): Counted => ({
    title: inScope === undefined ? title : `${title} in ${inScope}`,
    shown,
    input: { ...subject, count, inScope },
  });
