import type { JSX } from "preact";
import type { Draft } from "../../api/drafts.js";
import type { ReviewRecord } from "../../api/review.js";
import { request } from "../api.js";
import { useLoad } from "../load.js";
import { DraftView } from "../ui/draft.js";
import { Button, Card, Facts, IdLink, Time } from "../ui/parts.js";
import { PlanSteps } from "../ui/plan.js";
import { Quote } from "../ui/quote.js";
import { Loaded } from "../ui/states.js";
import type { Verdict } from "./decisions.js";
import { Evidence } from "./evidence.js";

interface DetailProps {
  item: ReviewRecord;
  isExplained: boolean;
  onExplain(): void;
  onDecide?(verdict: Verdict): void;
}

function Explanation({ id }: { id: string }): JSX.Element {
  const draft = useLoad(() => request<Draft>("drafts/review", { id }));
  return <Loaded from={draft}>{(data) => <DraftView draft={data} brief />}</Loaded>;
}

export function ReviewDetail({ item, isExplained, onExplain, onDecide }: DetailProps): JSX.Element {
  const actions = onDecide && (
    <>
      <Button onClick={() => onDecide("reject")}>Reject…</Button>
      <Button kind="primary" onClick={() => onDecide("approve")}>
        Approve…
      </Button>
    </>
  );
  return (
    <div class="pane">
      <Card title={item.plan ? "Plan" : "Memory"} note={<IdLink id={item.id} />} actions={actions}>
        <Quote text={item.content} />
        {item.plan && <PlanSteps plan={item.plan} />}
        {item.plan?.earlierPreview && (
          <>
            <h3>What was approved before</h3>
            <Quote text={item.plan.earlierPreview} small />
          </>
        )}
        <Facts
          of={{
            "Held under": item.rule && <code>{item.rule}</code>,
            Claims: item.authority,
            Basis: item.basis.join(", "),
            Scope: item.scope,
            Agent: item.agent,
            User: item.user,
            URL: item.url,
            Proposed: <Time at={item.at} />,
          }}
        />
        <h3>What the agent had read</h3>
        <Evidence id={item.id} />
        {isExplained ? (
          <Explanation key={item.id} id={item.id} />
        ) : (
          <div class="row">
            <Button icon="draft" onClick={onExplain}>
              Explain what it attempted
            </Button>
          </div>
        )}
      </Card>
    </div>
  );
}
