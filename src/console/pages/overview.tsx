import type { JSX } from "preact";
import type { StoreStatus } from "../../api/audit.js";
import { STATUSES } from "../../core/vocabulary.js";
import { counted } from "../../core/wording.js";
import { call } from "../api.js";
import { VerdictChart } from "../charts/verdicts.js";
import { ago, figure, percent, span } from "../format.js";
import { useLoad } from "../load.js";
import { go, href, type Params } from "../route.js";
import { Badge, Card, Choice, Facts, Legend, Meter, PageHead, Stat, toneOf } from "../ui/parts.js";
import { Empty, Loaded, Notice } from "../ui/states.js";
import { Table } from "../ui/table.js";

const RANGES = [7, 30, 90];
const ROWS = 6;

function Figures({ status }: { status: StoreStatus }): JSX.Element {
  const { decisions, queue, unresolved, standingIncidents } = status;
  const total = decisions.allowed + decisions.quarantined + decisions.denied;
  return (
    <dl class="stats">
      <Stat label="Live memories" value={figure(status.memories.live)} note="can be recalled now" tone="good" />
      <Stat label="Refused" value={percent(decisions.refusalRate)} note={`of ${counted(total, "proposed write")}`} />
      <Stat
        label="Waiting for review"
        value={figure(queue.waiting)}
        note={
          queue.ageSeconds === null ? (
            "the queue is empty"
          ) : (
            <a href={href("review")}>oldest: {span(queue.ageSeconds)}</a>
          )
        }
        tone={queue.waiting > 0 ? "warn" : "plain"}
      />
      <Stat
        label="Unresolved retrievals"
        value={figure(unresolved)}
        note="came back with no id"
        tone={unresolved > 0 ? "warn" : "plain"}
      />
      <Stat
        label="Standing incidents"
        value={figure(standingIncidents)}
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
                <a class="mono subtle" href={href("memories", { about: source })}>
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
              <a class="subtle" href={href("memories", { status: each })}>
                {each}
              </a>
              <Meter share={status.memories[each] / (total || 1)} tone={toneOf(each)} />
              {figure(status.memories[each])}
            </li>
          ))}
        </ul>
      </Card>
      <Card title="Ledger health" actions={signed}>
        <Facts
          of={{
            Entries: figure(entries),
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

export function Overview({ params }: { params: Params }): JSX.Element {
  const days = RANGES.find((each) => String(each) === params.days) ?? 30;
  const status = useLoad(() => call("store.status", { since: `${days - 1}d` }), days);
  const range = (
    <Choice
      label="Period"
      options={RANGES.map((each) => [each, `${each} days`])}
      value={days}
      onChange={(chosen) => go("overview", { days: String(chosen) })}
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
            <Figures status={data} />
            <Card
              title="Verdicts"
              note="by day, UTC"
              actions={<Legend of={{ Allowed: "good", Quarantined: "warn", Denied: "bad" }} />}
            >
              {data.decisions.byDay.length > 0 ? (
                <VerdictChart decisions={data.decisions} days={days} />
              ) : (
                <Empty title="No decisions in this period">
                  Connect an agent, or read past transcripts with <code>custody ingest</code>.
                </Empty>
              )}
            </Card>
            <Refusals {...data.decisions} />
            <Health status={data} />
          </>
        )}
      </Loaded>
    </>
  );
}
