import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Damage } from "../../api/incidents.js";
import { counted } from "../../core/wording.js";
import { call } from "../api.js";
import { figure, moment } from "../format.js";
import { useLoad, usePages } from "../load.js";
import { href } from "../route.js";
import { MemoryTable } from "../ui/memory-table.js";
import { Badge, Button, Card, Choice, IdLink, Meter, Stat, Time } from "../ui/parts.js";
import { Empty, Loaded, Pager, Warnings } from "../ui/states.js";
import { Table } from "../ui/table.js";
import { plansIn } from "./report.js";

const PLANS_SHOWN = 10;

/** `isFact` is false for what would happen. */
export function Counts({ damage, isFact }: { damage: Damage; isFact: boolean }): JSX.Element {
  const scopes = counted(damage.scopes.filter(({ revoked }) => revoked > 0).length, "scope");
  return (
    <>
      <dl class="stats" aria-live="polite">
        <Stat
          label={isFact ? "Revoked" : "Would be revoked"}
          tone="bad"
          value={figure(damage.revoked)}
          note={`in ${scopes}, from ${counted(damage.roots, "event")}`}
        />
        <Stat label="Exposed" tone="warn" value={figure(damage.exposed)} note="clean quotes, kept" />
        <Stat label="Preserved" tone="good" value={figure(damage.preserved)} note="out of its reach" />
        <Stat label="Actions reached" tone="info" value={figure(plansIn(damage))} note="relied on these records" />
        <Stat label="Unresolved" value={figure(damage.unresolved)} note="retrievals not traceable" />
      </dl>
      <Warnings of={damage.warnings} />
    </>
  );
}

export function Scopes({ damage: { scopes } }: { damage: Damage }): JSX.Element {
  return (
    <Card title="By scope" flush>
      <Table
        rows={scopes}
        first={10}
        empty={<Empty title="No scope is touched" />}
        columns={[
          ["Scope", ({ scope }) => scope ?? "Outside your scopes"],
          ["Share", ({ revoked }) => <Meter share={revoked / (scopes[0]?.revoked || 1)} tone="bad" />, "wide"],
          ["Revoked", ({ revoked }) => figure(revoked), "end"],
          ["Exposed", ({ exposed }) => figure(exposed), "end"],
          ["Actions", ({ actions }) => figure(actions), "end"],
        ]}
      />
    </Card>
  );
}

export function Records({ damage, incident }: { damage: Damage; incident?: string }): JSX.Element {
  const [kind, setKind] = useState<"revoked" | "exposed" | "restored">("revoked");
  const rows = damage.records[kind];
  const kinds = (["revoked", "exposed", "restored"] as const).map((each): [typeof kind, string] => [
    each,
    `${each[0]?.toUpperCase()}${each.slice(1)} ${figure(damage[each])}`,
  ]);
  const note = rows.length < damage[kind] && (
    <>
      the newest {rows.length}. {incident && kind === "revoked" && <a href={href("memories", { incident })}>See all</a>}
    </>
  );
  return (
    <Card
      title="Records"
      note={note}
      actions={<Choice label="Kind" options={kinds} value={kind} onChange={setKind} />}
      flush
    >
      <MemoryTable rows={rows} empty={<Empty title={`Nothing is ${kind}`} />} />
    </Card>
  );
}

/** The plans of a standing incident. */
export function Plans({ incident, actions }: { incident: string; actions?: JSX.Element }): JSX.Element {
  const page = usePages((after) => call("actions.list", { incident, limit: PLANS_SHOWN, after }), incident);
  return (
    <Card title="Actions reached" actions={actions} flush>
      <Loaded from={page}>
        {({ items }) => (
          <Table
            rows={items}
            columns={[
              ["Plan", ({ id }) => <IdLink id={id} />],
              ["Status", ({ status }) => <Badge word={status} />],
              ["Steps", ({ preview }) => preview.slice(0, 300), "wide"],
              ["Scope", ({ scope }) => scope, "muted"],
              ["Planned (UTC)", ({ at }) => <Time at={at} />, "muted"],
            ]}
          />
        )}
      </Loaded>
      <Pager of={page} />
    </Card>
  );
}

interface GrowthProps {
  damage: Damage;
  assess(growth: boolean): Promise<Damage>;
  onStart?(since: string | null): void;
}

/** Worked out only on request, since it walks the source's whole history. */
export function Growth({ damage: { since, until, strict }, assess, onStart }: GrowthProps): JSX.Element {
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
              ["Revoked", ({ revoked }) => figure(revoked), "end"],
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}
