import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { Damage, GraphInput } from "../../api/incidents.js";
import { plansIn, whereRevoked } from "../../core/damage.js";
import { counted } from "../../core/wording.js";
import { Count, type Counted, countsOf } from "../counts/counted.js";
import { PlanTable } from "../counts/plans.js";
import { figure, moment } from "../format.js";
import { useLoad } from "../load.js";
import { MemoryTable } from "../ui/memory-table.js";
import { Button, Card, Choice, Meter, Stat } from "../ui/parts.js";
import { Empty, Loaded, Warnings } from "../ui/states.js";
import { type Column, Table } from "../ui/table.js";
import { KINDS, type Report, revokedLabel } from "./report.js";

interface ReportProps {
  report: Report;
  /** The source or incident, with the very window of the report. */
  subject: GraphInput;
}

const LABELS = { revoked: "Revoked", exposed: "Exposed", restored: "Restored", actions: "Actions" };

export function Counts({ report, subject }: ReportProps): JSX.Element {
  const count = countsOf(subject);
  const label = revokedLabel(report);
  const origin = (
    <>
      {whereRevoked(report)}, from{" "}
      <Count {...count("roots", "Matched in this window", report.roots)}>{counted(report.roots, "event")}</Count>
    </>
  );
  return (
    <>
      <dl class="stats" aria-live="polite">
        <Stat label={label} tone="bad" value={<Count {...count("revoked", label, report.revoked)} />} note={origin} />
        {report.preview && report.released !== undefined && (
          <Stat
            label="Would be released"
            tone="warn"
            value={<Count {...count("released", "Would be released", report.released)} />}
            note="outside the new window"
          />
        )}
        {!report.preview && report.releasable < report.revoked && (
          <Stat
            label="By this incident alone"
            tone="bad"
            value={<Count {...count("releasable", "Withheld by this incident alone", report.releasable)} />}
            note="which a lift releases"
          />
        )}
        <Stat
          label="Exposed"
          tone="warn"
          value={<Count {...count("exposed", "Exposed", report.exposed)} />}
          note="clean quotes, kept"
        />
        <Stat
          label="Preserved"
          tone="good"
          value={<Count {...count("preserved", "Preserved", report.preserved)} />}
          note="out of its reach"
        />
        <Stat
          label="Actions reached"
          tone="info"
          value={<Count {...count("actions", "Actions reached", plansIn(report))} />}
          note="relied on these records"
        />
        <Stat label="Unresolved" value={figure(report.unresolved)} note="retrievals not traceable" />
      </dl>
      <Warnings of={report.warnings} />
    </>
  );
}

export function Scopes({ report: { scopes }, subject }: ReportProps): JSX.Element {
  const count = countsOf(subject);
  const column = (kind: "revoked" | "exposed" | "actions"): Column<Damage["scopes"][number]> => [
    LABELS[kind],
    (row) => (row.scope === null ? figure(row[kind]) : <Count {...count(kind, LABELS[kind], row[kind], row.scope)} />),
    "end",
  ];
  return (
    <Card title="By scope" flush>
      <Table
        rows={scopes}
        first={10}
        empty={<Empty title="No scope is touched" />}
        columns={[
          ["Scope", ({ scope }) => scope ?? "Outside your scopes"],
          ["Share", ({ revoked }) => <Meter share={revoked / (scopes[0]?.revoked || 1)} tone="bad" />, "wide"],
          column("revoked"),
          column("exposed"),
          column("actions"),
        ]}
      />
    </Card>
  );
}

const SeeAll = ({ listed, ...counted }: Counted & { listed: number }): JSX.Element | null =>
  listed < counted.shown ? (
    <>
      the newest {listed}. <Count {...counted}>See all {figure(counted.shown)}</Count>
    </>
  ) : null;

export function Records({ report, subject }: ReportProps): JSX.Element {
  const [kind, setKind] = useState<(typeof KINDS)[number]>("revoked");
  const rows = report.records[kind];
  const kinds = KINDS.map((each): [typeof kind, string] => [each, `${LABELS[each]} ${figure(report[each])}`]);
  return (
    <Card
      title="Records"
      note={<SeeAll listed={rows.length} {...countsOf(subject)(kind, LABELS[kind], report[kind])} />}
      actions={<Choice label="Kind" options={kinds} value={kind} onChange={setKind} />}
      flush
    >
      <MemoryTable rows={rows} empty={<Empty title={`Nothing is ${kind}`} />} />
    </Card>
  );
}

export function Plans({ report, subject, actions }: ReportProps & { actions?: ComponentChildren }): JSX.Element {
  const rows = report.records.actions;
  const all = countsOf(subject)("actions", "Actions reached", plansIn(report));
  return (
    <Card title="Actions reached" note={<SeeAll listed={rows.length} {...all} />} actions={actions} flush>
      <PlanTable rows={rows} />
    </Card>
  );
}

interface GrowthProps {
  damage: Damage;
  subject: GraphInput;
  assess(growth: boolean): Promise<Damage>;
  onStart?(since: string | null): void;
}

/** Worked out only on request, since it walks the source's whole history. */
export function Growth({ damage: { since, until, strict }, subject, assess, onStart }: GrowthProps): JSX.Element {
  const [wanted, want] = useState<string>();
  const key = JSON.stringify([since, until, strict]);
  const growth = useLoad(async () => (wanted === key ? ((await assess(true)).growth ?? []) : []), [key, wanted]);
  const offer =
    since === null ? (
      <Empty title="The window has no start">It already reaches back to the first use.</Empty>
    ) : (
      <Empty title="Unsure when it began?">
        <Button onClick={() => want(key)} disabled={wanted === key}>
          Compare earlier starts
        </Button>
      </Empty>
    );
  return (
    <Card title="If it began earlier" flush>
      <Loaded from={growth}>
        {(rows) => (
          <Table
            rows={rows}
            empty={offer}
            columns={[
              [
                "Since (UTC)",
                (row) => (
                  <Button kind="quiet" disabled={!onStart} onClick={() => onStart?.(row.since)}>
                    {row.since ? moment(row.since) : "Always"}
                  </Button>
                ),
              ],
              ["Share", ({ revoked }) => <Meter share={revoked / (rows.at(-1)?.revoked || 1)} tone="bad" />, "wide"],
              [
                "Revoked",
                (row) => (
                  <Count {...countsOf({ ...subject, since: row.since })("revoked", "Would be revoked", row.revoked)} />
                ),
                "end",
              ],
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}
