import type { JSX } from "preact";
import type { MemoryExplanation, Refusal } from "../../api/memories.js";
import { moment } from "../format.js";
import { ProvisionalActions } from "../review/provisional.js";
import { href } from "../route.js";
import { useSession } from "../session.js";
import { Marks, PersonLink, Said } from "../ui/memory-marks.js";
import { opening } from "../ui/memory-table.js";
import { Badge, Facts, Time, toneOf } from "../ui/parts.js";
import { Quote } from "../ui/quote.js";
import { Notice } from "../ui/states.js";
import { Trail } from "../ui/trail.js";

/** The time that the page asks about, which its links to other memories keep. */
export type AsOf = { asOf?: string };

export const Denial = ({ verdict, rule, at, summary, source, url, scope, entry }: Refusal): JSX.Element => (
  <li>
    <div class="row">
      <Badge word={verdict} />
      <code class="grow">{rule}</code>
    </div>
    <p>{summary}</p>
    {url && <code>{url}</code>}
    <small class="muted">
      From {source} in {scope}, <Time at={at} />. Ledger entry {entry}.
    </small>
  </li>
);

type BriefProps = Pick<MemoryExplanation, "memory"> & AsOf & { summary?: string };

export const Brief = ({ memory, summary, asOf }: BriefProps): JSX.Element => (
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

function MemoryFacts({ memory, item, decision, ruling, selfReport }: MemoryExplanation): JSX.Element {
  const { user, scope, shared, expires } = memory;
  return (
    <Facts
      of={{
        Status: (
          <span class="row">
            <Badge word={memory.status} />
            <Marks {...memory} />
          </span>
        ),
        Review: ruling && `${ruling.did} by ${ruling.by}, ${moment(ruling.at)}, entry ${ruling.entry}`,
        Reason: ruling?.reason,
        Expiry: expires && <Time at={expires} />,
        Scope: scope,
        Authority: memory.authority,
        Key: memory.key,
        Origin: memory.evidence ? "Learnt from what the user said" : `${memory.origin}, from ${memory.source}`,
        "Class quoted": memory.sourceClass,
        Item: item,
        URL: memory.url,
        Basis: memory.basis.join(", "),
        "Written by": [memory.agent, memory.conversation].filter(Boolean).join(" in "),
        User: user && (
          <>
            <PersonLink user={user} scope={scope} />
            {shared && " (shared)"}
          </>
        ),
        Decision: `${[decision.verdict, decision.rule].filter(Boolean).join(" ")}, ${moment(decision.at)}, entry ${decision.entry}`,
        "Agent's own report": selfReport !== undefined && <code>{JSON.stringify(selfReport)}</code>,
      }}
    />
  );
}

export function Explanation({ asOf, ...explained }: MemoryExplanation & AsOf): JSX.Element {
  const { memory, summary, lineage, history } = explained;
  const { may } = useSession();
  return (
    <>
      <Quote text={memory.content || "(erased)"} />
      <Notice tone={toneOf(memory.status) === "good" ? "good" : "warn"}>{summary}</Notice>
      {memory.status === "provisional" && !asOf && <ProvisionalActions memory={memory} />}
      {!!memory.evidence?.length && (
        <>
          <h3>What was said</h3>
          <Said quotes={memory.evidence} />
        </>
      )}
      <MemoryFacts {...explained} />
      <h3>Where it came from</h3>
      <Trail node={lineage} />
      {history.length > 1 && (
        <>
          <h3>{memory.key ? "Values under this key" : "Repeats and replacements"}</h3>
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
