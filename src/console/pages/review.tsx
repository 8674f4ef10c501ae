import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { ReviewGroup } from "../../api/review.js";
import { counted } from "../../core/wording.js";
import { call } from "../api.js";
import { ago, day, figure } from "../format.js";
import { useLoad } from "../load.js";
import { PlanCard, usePlanLists } from "../review/plans.js";
import { ProvisionalNotes } from "../review/provisional.js";
import { Queue } from "../review/queue.js";
import { href, type Params } from "../route.js";
import { Button, PageHead } from "../ui/parts.js";
import { Empty, Loaded } from "../ui/states.js";

const GROUPS_SHOWN = 100;

function Source({ name, group, isOpen }: { name: string; group?: ReviewGroup; isOpen: boolean }): JSX.Element {
  return (
    <a href={href("review", { source: name })} aria-current={isOpen || undefined}>
      <code class="cut">{name}</code>
      <span class="count">{figure(group?.count ?? 0)}</span>
      <small class="muted" title={group && `The oldest leaves the queue undecided on ${day(group.expires)}`}>
        {group ? `oldest ${ago(group.oldest)}` : "nothing waits"}
      </small>
    </a>
  );
}

function Sources({ groups, chosen }: { groups: ReviewGroup[]; chosen?: string }): JSX.Element {
  // In the order in which they were first seen, so that no source moves, and none opens by itself, as counts change.
  const [seen] = useState(new Set<string>());
  for (const { source } of groups) seen.add(source);
  const names = [...seen];
  const open = chosen ?? names[0];
  const bySource = new Map(groups.map((group) => [group.source, group]));
  if (open === undefined || names.length === 0) {
    return (
      <div class="card">
        <Empty title="Nothing is waiting">Writes that an untrusted source may have shaped are held here.</Empty>
      </div>
    );
  }
  return (
    <div class="review">
      <nav class="card groups" aria-label="Sources">
        {names.slice(0, GROUPS_SHOWN).map((name) => (
          <Source key={name} name={name} group={bySource.get(name)} isOpen={name === open} />
        ))}
        {names.length > GROUPS_SHOWN && (
          <p class="pager muted">{counted(names.length - GROUPS_SHOWN, "more source")}</p>
        )}
      </nav>
      <Queue key={open} source={open} latest={bySource.get(open)} />
    </div>
  );
}

export function Review({ params }: { params: Params }): JSX.Element {
  const groups = useLoad(() => call("review.groups", {}), params.source);
  const planLists = usePlanLists();
  const plans = useRef<HTMLDivElement>(null);
  const isDrawn = groups.data !== undefined && planLists.length > 0;
  useEffect(() => {
    if (params.plans && isDrawn) plans.current?.scrollIntoView();
  }, [params.plans, isDrawn]);
  return (
    <>
      <PageHead
        title="Review"
        note="Quarantined memories and held plans, by the source that made them untrusted."
        actions={
          planLists.length > 0 && <Button onClick={() => plans.current?.scrollIntoView()}>Plans to follow up</Button>
        }
      />
      <Loaded from={groups}>{(all) => <Sources groups={all} chosen={params.source} />}</Loaded>
      <div ref={plans} class="stack">
        {planLists.map((list) => (
          <PlanCard key={list.title} {...list} />
        ))}
      </div>
      <ProvisionalNotes />
    </>
  );
}
