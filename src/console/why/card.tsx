import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { WhyInput } from "../../api/memories.js";
import { call } from "../api.js";
import { useLoad } from "../load.js";
import { Button, Card, IdLink } from "../ui/parts.js";
import { PlanStory } from "../ui/plan.js";
import { Loaded, Notice } from "../ui/states.js";
import { Trail } from "../ui/trail.js";
import { type AsOf, Brief, Denial, Explanation } from "./explanation.js";

const ANSWERS = 10;

function Answer({ question }: { question: WhyInput & AsOf }): JSX.Element {
  const why = useLoad(() => call("memories.why", { ...question, limit: ANSWERS }));
  return (
    <Loaded from={why}>
      {({ summary, memories, refusals, lineage }) =>
        memories[0] && memories.length === 1 && refusals.length === 0 ? (
          <Explanation {...memories[0]} asOf={question.asOf} />
        ) : (
          <>
            <Notice tone="info">{summary}</Notice>
            <ul class="items">
              {refusals.map((each) => (
                <Denial key={each.entry} {...each} />
              ))}
              {memories.map((each) => (
                <Brief key={each.memory.id} {...each} asOf={question.asOf} />
              ))}
            </ul>
            {lineage && <Trail node={lineage} />}
          </>
        )
      }
    </Loaded>
  );
}

export function WhyCard({ question, onClose }: { question: WhyInput & AsOf; onClose(): void }): JSX.Element {
  const pane = useRef<HTMLElement>(null);
  useLayoutEffect(() => pane.current?.focus({ preventScroll: true }), []);
  const { id, source } = question;
  return (
    <section
      ref={pane}
      class="pane"
      tabindex={-1}
      aria-label="Why"
      onKeyDown={({ key }) => key === "Escape" && onClose()}
    >
      <Card
        title="Why"
        note={id ? <IdLink id={id} /> : source}
        actions={<Button kind="quiet" icon="close" label="Close" onClick={onClose} />}
      >
        {id?.startsWith("plan_") ? <PlanStory id={id} /> : <Answer question={question} />}
      </Card>
    </section>
  );
}
