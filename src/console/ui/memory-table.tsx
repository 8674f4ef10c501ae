import type { ComponentChildren, JSX } from "preact";
import type { MemoryRecord } from "../../api/memories.js";
import { expiryText, Marks } from "./memory-marks.js";
import { Badge, pageOf, Time } from "./parts.js";
import { type Column, Table } from "./table.js";

interface MemoryTableProps {
  rows: MemoryRecord[];
  empty: ComponentChildren;
  /** The one that is open beside the table, which leaves room for fewer columns. */
  current?: string;
  linkTo?(id: string): string;
}

/** A memory may be a megabyte long, and a row shows one line of it. */
export const opening = ({ content }: { content: string }): string => content.slice(0, 300) || "(erased)";

export function MemoryTable({ rows, empty, current, linkTo = pageOf }: MemoryTableProps): JSX.Element {
  const columns: Column<MemoryRecord>[] = [
    [
      "Memory",
      (row) => (
        <a class="subtle" href={linkTo(row.id)}>
          {opening(row)}
        </a>
      ),
      "wide",
    ],
    [
      "Status",
      (row) => (
        <span class="marks" title={expiryText(row)}>
          <Badge word={row.status} />
          <Marks {...row} />
        </span>
      ),
    ],
    ["Scope", (row) => row.scope, "muted"],
    ["Source", (row) => <code>{row.source}</code>, "muted"],
    ["Authority", (row) => row.authority, "muted"],
    ["Written (UTC)", (row) => <Time at={row.at} />, "muted"],
  ];
  return (
    <Table
      rows={rows}
      columns={current ? columns.slice(0, 3) : columns}
      empty={empty}
      isCurrent={({ id }) => id === current}
    />
  );
}
