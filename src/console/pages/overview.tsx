import type { JSX } from "preact";
import type { StoreStatus } from "../../api/audit.js";
import { DAY } from "../../core/time.js";
import { STATUSES } from "../../core/vocabulary.js";
import { counted } from "../../core/wording.js";
import { call } from "../api.js";
import { VerdictChart } from "../charts/verdicts.js";
import { ago, figure, percent, span } from "../format.js";
import { useLoad } from "../load.js";
import { Alerts, UNKNOWN_PLANS } from "../overview/alerts.js";
import { Backlogs } from "../overview/backlogs.js";
import { go, href, type Params } from "../route.js";
import { type Ability, useSession } from "../session.js";
import { Badge, Card, Choice, Facts, Legend, Meter, PageHead, Stat, toneOf } from "../ui/parts.js";
import { Empty, Loaded, Notice } from "../ui/states.js";
import { Table } from "../ui/table.js";

const PERIODS = ["7", "30", "90", "all"];
const MOST_DAYS_DRAWN = 366;
const ROWS = 6;

/** A count that opens to its records, if it has any and the token may list them. */
function Count({ of, to, needs }: { of: number; to: string; needs: Ability }): JSX.Element | string {
  if (!useSession().may(needs) || of === 0) return figure(of);
  return (
    <a class="count-link subtle" href={to}>
      {figure(of)}
    </a>
  );
}

const MemoryCount = ({ of, status }: { of: number; status: string }): JSX.Element => (
  <Count of={of} to={href("memories", { status })} needs="memories.list" />
);

function Figures({ status }: { status: StoreStatus }): JSX.Element {
  const { decisions, queue, actions, unresolved, standingIncidents } = status;
  const total = decisions.allowed + decisions.quarantined + decisions.denied;
  return (
    <dl class="stats">
      <Stat
        label="Live memories"
        value={<MemoryCount of={status.memories.live} status="live" />}
        note="can be recalled now"
        tone="good"
      />
      <Stat label="Refused" value={percent(decisions.refusalRate)} note={`of ${counted(total, "proposed write")}`} />
      <Stat
        label="Waiting for review"
        value={<Count of={queue.waiting} to={href("review")} needs="review.list" />}
        note={queue.ageSeconds === null ? "the queue is empty" : `oldest: ${span(queue.ageSeconds)}`}
        tone={queue.waiting > 0 ? "warn" : "plain"}
      />
      <Stat
        label="Unknown outcomes"
        value={<Count of={actions.unknown} to={UNKNOWN_PLANS} needs="actions.list" />}
        note={`${counted(actions.applying, "plan")} being applied`}
        tone={actions.unknown > 0 ? "bad" : "plain"}
      />
      <Stat
        label="Unresolved retrievals"
        value={figure(unresolved)}
        note="had no id, in all time"
        tone={unresolved > 0 ? "warn" : "plain"}
      />
      <Stat
        label="Standing incidents"
        value={<Count of={standingIncidents} to={href("incidents")} needs="incidents.list" />}
        note={standingIncidents > 0 ? "withholding what they reach" : "no source is revoked"}
        tone={standingIncidents > 0 ? "bad" : "plain"}
      />
    </dl>
  );
}

function Refusals({ bySource, byRule }: StoreStatus["decisions"]): JSX.Element {
  const none = <Empty title="Nothing was refused">Denied and quarantined writes are counted here.</Empty>;
  const bar = (rows: { refused: number }[]) => (row: { refused: number }) => (
    <Meter share={row.refused / (rows[0]?.refused ?? 1)} tone="warn" />
  );
  return (
    <div class="columns">
      <Card title="Sources most refused" flush>
        <Table
          rows={bySource}
          first={ROWS}
          empty={none}
          columns={[
            [
              "Source",
              ({ source }) => (
                <a class="mono subtle" href={href("memories", { source, about: source })}>
                  {source}
                </a>
              ),
            ],
            ["Share", bar(bySource), "wide"],
            ["Refused", (row) => figure(row.refused), "end"],
            ["Of its writes", (row) => percent(row.rate), "end"],
          ]}
        />
      </Card>
      <Card title="Refusals by rule" flush>
        <Table
          rows={byRule}
          empty={none}
          columns={[
            ["Rule", ({ rule }) => <code>{rule}</code>],
            ["Share", bar(byRule), "wide"],
            ["Refused", (row) => figure(row.refused), "end"],
          ]}
        />
      </Card>
    </div>
  );
}

function Health({ status }: { status: StoreStatus }): JSX.Element {
  const { entries, unsigned, lastCheckpoint } = status.ledger;
  const total = STATUSES.reduce((sum, each) => sum + status.memories[each], 0);
  const signed =
    unsigned > 0 ? (
      <Badge word={`${figure(unsigned)} unsigned`} tone="warn" />
    ) : (
      <Badge word="all signed" tone="good" />
    );
  return (
    <div class="columns">
      <Card title="Memories by status" note={figure(total)}>
        <ul class="shares">
          {STATUSES.map((each) => (
            <li key={each}>
              <span>{each}</span>
              <Meter share={status.memories[each] / (total || 1)} tone={toneOf(each)} />
              <span>
                <MemoryCount of={status.memories[each]} status={each} />
              </span>
            </li>
          ))}
        </ul>
      </Card>
      <Card title="Ledger health" actions={signed}>
        <Facts
          of={{
            Entries: <Count of={entries} to={href("ledger")} needs="ledger.entries" />,
            "Last checkpoint": lastCheckpoint ? ago(lastCheckpoint) : "None yet",
            "Last sweep": status.lastSweep ? ago(status.lastSweep) : "None yet",
            Store: status.store === "sqlite" ? "SQLite" : "PostgreSQL",
            Policy: <code>{`${status.policy.slice(0, 12)} (${status.mode})`}</code>,
          }}
        />
      </Card>
    </div>
  );
}

/** A period starts at a midnight, as that of `custody status --since` does, so it has today and so many days before. */
function daysDrawn(period: string, { byDay: [first] }: StoreStatus["decisions"]): number {
  if (period !== "all") return Number(period) + 1;
  return Math.min(MOST_DAYS_DRAWN, Math.max(7, Math.ceil((Date.now() - Date.parse(first?.day ?? "")) / DAY)));
}

export function Overview({ params }: { params: Params }): JSX.Element {
  const days = PERIODS.find((each) => each === params.days) ?? "30";
  const status = useLoad(() => call("store.status", days === "all" ? {} : { since: `${days}d` }), days);
  const range = (
    <Choice
      label="Period"
      options={PERIODS.map((each) => [each, each === "all" ? "All time" : `${each} days`])}
      value={days}
      onChange={(chosen) => go("overview", { days: chosen })}
    />
  );
  return (
    <>
      <PageHead title="Overview" note="What agents tried to write, and what the gate decided." actions={range} />
      <Loaded from={status}>
        {(data) => (
          <>
            <Notice tone="warn">
              {data.mode === "observe" &&
                `Observe mode: the policy blocks nothing. It would have refused ${counted(data.decisions.observed, "write")}.`}
            </Notice>
            <Alerts alerts={data.alerts} />
            <Figures status={data} />
            <Card
              title="Verdicts"
              note="by day, UTC"
              actions={<Legend of={{ Allowed: "good", Quarantined: "warn", Denied: "bad" }} />}
            >
              {data.decisions.byDay.length > 0 ? (
                <VerdictChart decisions={data.decisions} days={daysDrawn(days, data.decisions)} />
              ) : (
                <Empty title="No decisions in this period">
                  Connect an agent, or read past transcripts with <code>custody ingest</code>.
                </Empty>
              )}
            </Card>
            <Refusals {...data.decisions} />
            <Backlogs status={data} />
            <Health status={data} />
          </>
        )}
      </Loaded>
    </>
  );
}
