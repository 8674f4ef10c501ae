import type { JSX } from "preact";
import type { ReachedPlan } from "../../api/incidents.js";
import { Badge, IdLink, Time } from "../ui/parts.js";
import { Warnings } from "../ui/states.js";
import { Table } from "../ui/table.js";

export const PlanTable = ({ rows }: { rows: ReachedPlan[] }): JSX.Element => (
  <>
    <Table
      rows={rows}
      columns={[
        ["Plan", ({ id }) => <IdLink id={id} />],
        ["Status", ({ status }) => <Badge word={status} />],
        ["Steps", ({ preview }) => preview.slice(0, 300), "wide"],
        ["Scope", ({ scope }) => scope, "muted"],
        ["Planned (UTC)", ({ at }) => <Time at={at} />, "muted"],
      ]}
    />
    <div class="undo-failures stack">
      <Warnings
        of={rows.flatMap(({ id, undoFailure }) => (undoFailure ? `${id} is not undone: ${undoFailure}` : []))}
      />
    </div>
  </>
);
