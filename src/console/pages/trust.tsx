import type { JSX } from "preact";
import type { ChangedTool, GrantInput, GrantView, ListedRule, TrustList } from "../../api/trust.js";
import { within } from "../../core/scope.js";
import { call } from "../api.js";
import { day, moment } from "../format.js";
import { useLoad } from "../load.js";
import { useSession } from "../session.js";
import { granting, withdrawing } from "../trust/changes.js";
import { RequestCard } from "../trust/request.js";
import { Classes } from "../trust/terms.js";
import { Suggestions } from "../ui/form.js";
import { Badge, Button, Card, IdLink, PageHead } from "../ui/parts.js";
import { ToolsSeen } from "../ui/sources.js";
import { Empty, Loaded } from "../ui/states.js";
import { type Column, Table } from "../ui/table.js";

type Section = (props: { trust: TrustList }) => JSX.Element | null;

const TOOL: Column<{ tool: string }> = ["Tool", ({ tool }) => <code>{tool}</code>];
const SCOPE: Column<{ scope?: string }> = ["Scope", ({ scope }) => scope ?? "All"];
const REASON: Column<{ reason: string; by: string; at: string }> = [
  "Reason",
  ({ reason, by, at }) => (
    <div class="terms wrapped">
      <span>{reason}</span>
      <small class="muted">
        {by}, {day(at)}
      </small>
    </div>
  ),
  "wide",
];

const GrantedTool = ({ tool, url, revision }: GrantView): JSX.Element => (
  <div class="terms">
    <code>{tool}</code>
    {url && (
      <small class="muted cut" title={url}>
        {url}
      </small>
    )}
    {revision && <small class="muted">revision {revision.slice(0, 8)}</small>}
  </div>
);

/** A column of buttons, for the tokens that may press them. `scopeOf` says where a row's change would hold. */
function useAction<Row>(scopeOf: (row: Row) => string | undefined, cell: Column<Row>[1]): Column<Row>[] {
  const { may, mayIn } = useSession();
  return may("trust.grant") ? [["Action", (row) => mayIn("trust.grant", scopeOf(row)) && cell(row), "end"]] : [];
}

/** What a new grant keeps of an earlier rule or grant. */
function termsOf({ tool, scope, class: given, fields, item, url, revision, writes }: ListedRule): Partial<GrantInput> {
  return { tool, scope, class: given, fields, item, url, revision, writes };
}

/** From the grant or rule that is nearest to the scope, with its end if it has one. */
function termsFor({ tool, scope }: ChangedTool, { grants, rules }: TrustList): Partial<GrantInput> {
  const [nearest] = [...grants.filter(({ status }) => status === "active"), ...rules]
    .filter((each) => each.tool === tool && within(each.scope ?? scope, scope))
    .sort((a, b) => (b.scope?.length ?? 0) - (a.scope?.length ?? 0));
  return nearest ? { ...termsOf(nearest), expires: ("until" in nearest && nearest.until) || undefined } : { tool };
}

const Changed: Section = ({ trust }) => {
  const { confirm } = useSession();
  const regrant = (changed: ChangedTool): void =>
    confirm(granting({ ...termsFor(changed, trust), scope: changed.scope, revision: changed.latest }));
  const action = useAction<ChangedTool>(
    (row) => row.scope,
    (row) => <Button onClick={() => regrant(row)}>Grant the new one…</Button>,
  );
  if (trust.changed.length === 0) return null;
  return (
    <Card title="Changed tool definitions" note="These are no longer the definitions that were pinned." flush>
      <Table
        rows={trust.changed}
        columns={[
          TOOL,
          ["Status", () => <Badge word="changed" />],
          SCOPE,
          ["Pinned revision", ({ pinned }) => <code title={pinned}>{pinned.slice(0, 16)}</code>, "muted"],
          ["Latest revision", ({ latest }) => <code>{latest}</code>, "wide"],
          ...action,
        ]}
      />
    </Card>
  );
};

const Grants: Section = ({ trust }) => {
  const { confirm } = useSession();
  const action = useAction<GrantView>(
    (row) => row.scope,
    (row) =>
      row.status === "active" ? (
        <Button onClick={() => confirm(withdrawing(row))}>Withdraw…</Button>
      ) : (
        row.status !== "replaced" && <Button onClick={() => confirm(granting(termsOf(row)))}>Grant again…</Button>
      ),
  );
  return (
    <Card title="Grants" flush>
      <Table
        rows={trust.grants}
        first={10}
        empty={
          <Empty title="No grants">A grant gives a tool a class in one scope, without a change to the policy.</Empty>
        }
        columns={[
          ["Tool", GrantedTool],
          ["Status", ({ status }) => <Badge word={status} />],
          SCOPE,
          ["Class", (row) => <Classes rule={row} trust={trust} />],
          REASON,
          ["Until (UTC)", ({ until }) => (until ? moment(until) : "No end"), "muted"],
          ...action,
        ]}
      />
    </Card>
  );
};

const Withdrawals: Section = ({ trust }) =>
  trust.withdrawals.length === 0 ? null : (
    <Card title="Withdrawals" flush>
      <Table
        rows={trust.withdrawals}
        first={10}
        columns={[
          TOOL,
          ["Status", ({ status }) => <Badge word={status === "active" ? "withdrawn" : status} />],
          SCOPE,
          ["Incident", ({ incident }) => <IdLink id={incident} />],
          REASON,
        ]}
      />
    </Card>
  );

const Seen: Section = ({ trust }) => {
  const { may, confirm } = useSession();
  const action = useAction<TrustList["seen"][number]>(
    (row) => row.scopes[0],
    ({ tool, scopes, class: given }) =>
      given === "unknown" && <Button onClick={() => confirm(granting({ tool, scope: scopes[0] }))}>Grant…</Button>,
  );
  return (
    <Card title="Tools that agents have used" note="Green classes are trusted." flush>
      <ToolsSeen trust={trust} page={may("incidents.graph") ? "lineage" : undefined} extra={action} />
    </Card>
  );
};

function RuleMarks({ writes, withdrawn, overriddenBy = [] }: ListedRule): JSX.Element | null {
  if (!writes && !withdrawn && overriddenBy.length === 0) return null;
  return (
    <ul class="terms">
      {writes && <li>writes</li>}
      {withdrawn && <li>withdrawn</li>}
      {overriddenBy.map(({ grant, scope }) => (
        <li key={grant}>
          <Badge word="overridden" tone="warn" /> in {scope} by {grant}
        </li>
      ))}
    </ul>
  );
}

const Rules: Section = ({ trust }) => (
  <Card title="Policy rules" note="Change these with custody policy apply." flush>
    <Table
      rows={trust.rules}
      empty={
        <Empty title="The policy names no tool">Every tool is unknown until a rule or a grant gives it a class.</Empty>
      }
      columns={[
        TOOL,
        ["Class", (row) => <Classes rule={row} trust={trust} />],
        SCOPE,
        [
          "Only",
          ({ url, revision }) => <span class="muted">{[url, revision].filter(Boolean).join(", ") || "Any call"}</span>,
          "wide",
        ],
        ["Marks", RuleMarks, "muted"],
      ]}
    />
  </Card>
);

export function Trust(): JSX.Element {
  const { may, confirm } = useSession();
  const trust = useLoad(() => call("trust.list", {}));
  const create = may("trust.grant") && (
    <Button kind="primary" icon="plus" onClick={() => confirm(granting({}))}>
      New grant
    </Button>
  );
  return (
    <>
      <PageHead title="Trust" note="Which tools agents may rely on, where, and on whose word." actions={create} />
      <RequestCard />
      <Loaded from={trust}>
        {(data) => (
          <>
            {[Changed, Grants, Withdrawals, Seen, Rules].map((Part, i) => (
              <Part key={i} trust={data} />
            ))}
            <Suggestions id="tools" of={data.seen.map(({ tool }) => tool)} />
            <Suggestions id="scopes" of={data.seen.flatMap(({ scopes }) => scopes)} />
            <Suggestions id="classes" of={data.trusted.filter((each) => each !== "reviewed")} />
          </>
        )}
      </Loaded>
    </>
  );
}
