import type { JSX } from "preact";
import type { Outcome, PlanRecord } from "../../api/actions.js";
import { call, request } from "../api.js";
import { moment } from "../format.js";
import { useLoad, useTask } from "../load.js";
import { useSession } from "../session.js";
import { Badge, Button, Facts, IdLink } from "./parts.js";
import { Quote } from "./quote.js";
import { Loaded, Notice, Warnings } from "./states.js";
import { Trail } from "./trail.js";

const json = (value: unknown): JSX.Element | undefined =>
  value === undefined ? undefined : <code>{JSON.stringify(value)}</code>;

const outcomeText = ({ id, status, problems }: Outcome): string =>
  [`${id} is ${status === "needs_review" ? "not applied" : status}.`, ...problems.map(({ message }) => message)].join(
    " ",
  );

/** Applies an approved plan, and says what came of it. */
export const applyPlan = async (id: string): Promise<string> => outcomeText(await request("operations/resume", { id }));

export const PlanSteps = ({ plan }: { plan: PlanRecord }): JSX.Element => (
  <>
    <ol class="items">
      {plan.steps.map(({ op, input, before, after }, i) => (
        <li key={i}>
          <Facts
            of={{ [`Step ${i + 1}`]: <code>{op}</code>, Input: json(input), Before: json(before), After: json(after) }}
          />
        </li>
      ))}
    </ol>
    <Warnings of={plan.problems.map(({ message }) => message)} />
  </>
);

const PlanHistory = ({ history }: PlanRecord): JSX.Element => (
  <ol class="items">
    {history.map(({ status, by, byUser, at, reason }, i) => (
      <li key={i}>
        <div class="row">
          <Badge word={status} />
          <span class="muted">
            by {byUser ? "its user" : by}, {moment(at)}
          </span>
        </div>
        {reason && <p>{reason}</p>}
      </li>
    ))}
  </ol>
);

/** What a plan did and why, with what can still be done about it. */
export function PlanStory({ id }: { id: string }): JSX.Element {
  const { may, confirm, changed } = useSession();
  const plan = useLoad(() => call("actions.show", { id }), id);
  const applying = useTask();
  const apply = (): void => applying.run(async () => changed(await applyPlan(id)));
  const undo = (): void =>
    confirm({
      title: `Undo ${id}?`,
      verb: "Undo",
      dangerous: true,
      body: <p>The data is put back, unless it has changed since.</p>,
      async make(reason) {
        const outcome = await request<Outcome>("operations/undo", { id, reason });
        if (outcome.status !== "applied") throw new Error(`Not undone. The undo ${outcomeText(outcome)}`);
        return `Undid ${id}.`;
      },
    });
  return (
    <Loaded from={plan}>
      {(data) => (
        <>
          <Quote text={data.preview || "(erased)"} />
          <Notice tone="info">{data.summary}</Notice>
          <Facts
            of={{
              Status: <Badge word={data.status} />,
              Scope: data.scope,
              "Asked by": data.user,
              Agent: data.agent,
              Model: data.model,
              Planned: moment(data.at),
              "Undone by": data.undoneBy && <IdLink id={data.undoneBy} />,
              Undoes: data.undoes && <IdLink id={data.undoes} />,
            }}
          />
          <PlanSteps plan={data} />
          <h3>History</h3>
          <PlanHistory {...data} />
          <h3>Where it came from</h3>
          <Trail node={data.lineage} />
          <Notice tone="bad">{applying.error}</Notice>
          <div class="row">
            {data.status === "approved" && may("operations.resume") && (
              <Button kind="primary" disabled={applying.busy} onClick={apply}>
                Apply
              </Button>
            )}
            {data.status === "applied" && !data.undoes && may("operations.undo") && (
              <Button onClick={undo}>Undo…</Button>
            )}
          </div>
        </>
      )}
    </Loaded>
  );
}
