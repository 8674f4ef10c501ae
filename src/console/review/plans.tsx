import type { JSX } from "preact";
import type { ActionListInput, PlanRecord } from "../../api/actions.js";
import { call } from "../api.js";
import { moment } from "../format.js";
import { type Pages, usePages, useTask } from "../load.js";
import { type Change, useSession } from "../session.js";
import { Select } from "../ui/form.js";
import { opening } from "../ui/memory-table.js";
import { Badge, Button, Card, IdLink } from "../ui/parts.js";
import { applyPlan } from "../ui/plan.js";
import { Loaded, Notice, Pager } from "../ui/states.js";

const PAGE = 10;

/** Plans that have left the queue and still need a person. */
export interface PlanList {
  title: string;
  note: string;
  page: Pages<PlanRecord>;
}

const usePlans = (filter: ActionListInput): Pages<PlanRecord> =>
  usePages((after) => call("actions.list", { ...filter, limit: PAGE, after }));

/** Those that have something to show. */
export function usePlanLists(): PlanList[] {
  const lists = [
    { title: "Approved plans", note: "Not applied yet.", page: usePlans({ status: "approved" }) },
    {
      title: "Plans with an unknown outcome",
      note: "They may have taken effect. Check with the outside service.",
      page: usePlans({ status: "unknown" }),
    },
    {
      title: "Failed plans",
      note: "Nothing was changed. The agent can ask again.",
      page: usePlans({ failedAfterApproval: true }),
    },
  ];
  return lists.filter(({ page }) => page.error || page.data?.items.length || page.number > 1);
}

const settling = ({ id, preview }: PlanRecord): Change => ({
  title: `Record what became of ${id}?`,
  verb: "Record",
  body: (
    <>
      <p class="cut">{opening({ content: preview })}</p>
      <Select label="What you found" name="status" options={["applied", "failed"]} />
    </>
  ),
  async make(reason, values) {
    const { status } = await call("actions.settle", { id, status: values.status as "applied" | "failed", reason });
    return `Recorded ${id} as ${status}.`;
  },
});

function Plan({ plan }: { plan: PlanRecord }): JSX.Element {
  const { may, confirm, changed } = useSession();
  const applying = useTask();
  const { id, status, preview, scope, expires, problems, history } = plan;
  const approval = history.findLast((step) => step.status === "approved");
  const facts = [
    scope,
    approval && `approved by ${approval.by} on ${moment(approval.at)}`,
    status === "approved" && expires && `can be applied until ${moment(expires)}`,
  ];
  return (
    <li>
      <div class="row">
        <Badge word={status} />
        <IdLink id={id} />
        <span class="grow" />
        {status === "approved" && may("operations.resume") && (
          <Button disabled={applying.busy} onClick={() => applying.run(async () => changed(await applyPlan(id)))}>
            Apply
          </Button>
        )}
        {status === "unknown" && may("actions.settle") && (
          <Button onClick={() => confirm(settling(plan))}>Record the outcome…</Button>
        )}
      </div>
      <p>{opening({ content: preview })}</p>
      {problems[0] && <Notice tone="warn">{problems[0].message}</Notice>}
      <small class="muted">{facts.filter(Boolean).join(" · ")}</small>
      <Notice tone="bad">{applying.error}</Notice>
    </li>
  );
}

export const PlanCard = ({ title, note, page }: PlanList): JSX.Element => (
  <Card title={title} note={note}>
    <Loaded from={page}>
      {({ items }) => (
        <ul class="items" aria-label={title}>
          {items.map((plan) => (
            <Plan key={plan.id} plan={plan} />
          ))}
        </ul>
      )}
    </Loaded>
    <Pager of={page} />
  </Card>
);
