import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { figure } from "../format.js";
import { Button } from "./parts.js";

/** A `wide` column takes the room that is left, and is cut to one line except on a phone. */
export type Column<Row> = [heading: string, cell: (row: Row) => ComponentChildren, look?: "wide" | "end" | "muted"];

interface TableProps<Row> {
  rows: readonly Row[];
  columns: Column<Row>[];
  empty?: ComponentChildren;
  isCurrent?(row: Row): boolean;
  /** How many rows are drawn at first. */
  first?: number;
}

const AT_ONCE = 50;

export function Table<Row>({ rows, columns, empty, isCurrent, first = AT_ONCE }: TableProps<Row>): JSX.Element {
  const [shown, setShown] = useState(first);
  if (rows.length === 0) return <>{empty}</>;
  return (
    <div class="table">
      <table>
        <thead>
          <tr>
            {columns.map(([heading, , look]) => (
              <th key={heading} scope="col" class={look}>
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, shown).map((row, i) => (
            <tr key={i} aria-current={isCurrent?.(row) || undefined}>
              {columns.map(([heading, cell, look]) => (
                <td key={heading} class={look} data-label={heading}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > shown && (
        <div class="pager">
          <span class="muted grow">
            {shown} of {figure(rows.length)}
          </span>
          <Button onClick={() => setShown(shown + AT_ONCE)}>Show more</Button>
        </div>
      )}
    </div>
  );
}
