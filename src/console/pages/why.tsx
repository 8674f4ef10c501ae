import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { MemoryExplanation, RecordedDecision, WhyInput } from "../../api/memories.js";
import { call } from "../api.js";
import { useLoad } from "../load.js";
import { href } from "../route.js";
import { useSession } from "../session.js";
import { opening } from "../ui/memory-table.js";
import { Badge, Button, Card, Facts, IdLink, Time, toneOf } from "../ui/parts.js";
import { PlanStory } from "../ui/plan.js";
import { Quote } from "../ui/quote.js";
import { Loaded, Notice } from "../ui/states.js";
import { Trail } from "../ui/trail.js";

const ANSWERS = 10;

const Refusal = ({ decision }: { decision: RecordedDecision }): JSX.Element => (
  <li>
    <div class="row">
      <Badge word={decision.verdict} />
      <code class="grow">{decision.rule}</code>
      <span class="muted">
        <Time at={decision.at} />
      </span>
    </div>
    <p>{decision.reason}</p>
    <small class="muted">
      From {decision.source} in {decision.scope}. Ledger entry {decision.entry}.
    </small>
  </li>
);

/** The time that the page asks about, which its links to other memories keep. */
type AsOf = { asOf?: string };

const Brief = ({
  memory,
  summary,
  asOf,
}: Pick<MemoryExplanation, "memory"> & AsOf & { summary?: string }): JSX.Element => (
  <li>
    <div class="row">
      <Badge word={memory.status} />
      <a class="subtle grow cut" href={href("memories", { id: memory.id, asOf })}>
        {opening(memory)}
      </a>
    </div>
    <small class="muted">{summary ?? <Time at={memory.at} />}</small>
  </li>
);

function Explanation({
  memory,
  summary,
  decision,
  lineage,
  history,
  selfReport,
  asOf,
}: MemoryExplanation & AsOf): JSX.Element {
  const { may } = useSession();
  return (
    <>
      <Quote text={memory.content || "(erased)"} />
      <Notice tone={toneOf(memory.status) === "good" ? "good" : "warn"}>{summary}</Notice>
      <Facts
        of={{
          Status: <Badge word={memory.status} />,
          Scope: memory.scope,
          Authority: memory.authority,
          Key: memory.key,
          Origin: `${memory.origin}, from ${memory.source}`,
          URL: memory.url,
          Basis: memory.basis.join(", "),
          "Written by": [memory.agent, memory.conversation].filter(Boolean).join(" in "),
          User: memory.user && `${memory.user}${memory.shared ? " (shared)" : ""}`,
          Decision: (
            <>
              {[decision.verdict, decision.rule].filter(Boolean).join(" ")}, <Time at={decision.at} />, entry{" "}
              {decision.entry}
            </>
          ),
          "Agent's own report": selfReport !== undefined && <code>{JSON.stringify(selfReport)}</code>,
        }}
      />
      <h3>Where it came from</h3>
      <Trail node={lineage} />
      {history.length > 1 && (
        <>
          <h3>Values under this key</h3>
          <ul class="items">
            {history.map((each) => (
              <Brief key={each.id} memory={each} asOf={asOf} />
            ))}
          </ul>
        </>
      )}
      {may("incidents.preview") && (
        <div class="row">
          <a class="button" href={href("lineage", { id: memory.id })}>
            What derives from it
          </a>
          <a class="button" href={href("incidents", { id: memory.id })}>
            Preview revoking it
          </a>
        </div>
      )}
    </>
  );
}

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
                <Refusal key={each.entry} decision={each} />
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
