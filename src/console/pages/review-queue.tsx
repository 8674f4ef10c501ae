import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { ReviewGroup } from "../../api/review.js";
import { call } from "../api.js";
import { ago, figure } from "../format.js";
import { usePages } from "../load.js";
import { useSession } from "../session.js";
import { opening } from "../ui/memory-table.js";
import { Badge, Button, Card } from "../ui/parts.js";
import { Empty, Loaded, Pager } from "../ui/states.js";
import { deciding, decidingGroup, type Verdict } from "./review-decisions.js";
import { ReviewDetail } from "./review-detail.js";

const PAGE = 25;

function useKeys(keys: Record<string, () => void>): void {
  useLayoutEffect(() => {
    const press = (event: KeyboardEvent): void => {
      const act = keys[event.key];
      if (!act || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
      event.preventDefault();
      act();
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  });
}

export function Queue({ group }: { group: ReviewGroup }): JSX.Element {
  const { may, confirm } = useSession();
  const page = usePages((after) => call("review.list", { source: group.source, limit: PAGE, after }));
  const list = useRef<HTMLUListElement>(null);
  const [position, setPosition] = useState(0);
  const [ticked, setTicked] = useState<string[]>([]);
  const [explained, explain] = useState<string>();
  const items = page.data?.items ?? [];
  const index = Math.min(position, items.length - 1);
  const current = items[index];
  const chosen = items.filter(({ id }) => ticked.includes(id));
  const mayDecide = may("review.approve");
  const isReady = mayDecide && !page.busy && current !== undefined;

  const tick = (id: string): void =>
    setTicked(ticked.includes(id) ? ticked.filter((each) => each !== id) : [...ticked, id]);
  const step = (by: number): void => list.current?.querySelectorAll("button")[index + by]?.focus();
  const decide = (verdict: Verdict, which = chosen): void => {
    if (isReady) confirm(deciding(verdict, which.length > 0 ? which : [current], may("operations.resume")));
  };
  useKeys({
    j: () => step(1),
    k: () => step(-1),
    x: () => current && tick(current.id),
    a: () => decide("approve"),
    r: () => decide("reject"),
    e: () => explain(current?.id),
  });

  const bulk = (verdict: Verdict, verb: string): JSX.Element =>
    chosen.length > 0 ? (
      <Button disabled={!isReady} onClick={() => decide(verdict)}>
        {verb} {chosen.length} selected…
      </Button>
    ) : (
      <Button
        disabled={!isReady || page.number > 1}
        onClick={() => items[0] && confirm(decidingGroup(verdict, group, items[0].id))}
      >
        {verb} all…
      </Button>
    );
  return (
    <>
      <Card
        title={`${figure(group.count)} waiting`}
        actions={mayDecide && [bulk("reject", "Reject"), bulk("approve", "Approve")]}
        flush
      >
        <Loaded from={page}>
          {() =>
            items.length === 0 ? (
              <Empty title="Nothing is left on this page" />
            ) : (
              <ul ref={list} class="queue">
                {items.map((item, i) => (
                  <li key={item.id} aria-current={i === index || undefined}>
                    {mayDecide && (
                      <input
                        type="checkbox"
                        aria-label={`Select ${item.id}`}
                        checked={ticked.includes(item.id)}
                        onChange={() => tick(item.id)}
                      />
                    )}
                    <button type="button" onFocus={() => setPosition(i)} onClick={() => setPosition(i)}>
                      <span class="cut">
                        {item.plan && <Badge word="plan" tone="info" />} {opening(item)}
                      </span>
                      <small class="muted">
                        {[item.scope, item.agent, ago(item.at), item.copies && `${figure(item.copies)} more like it`]
                          .filter(Boolean)
                          .join(" · ")}
                      </small>
                    </button>
                  </li>
                ))}
              </ul>
            )
          }
        </Loaded>
        <Pager of={page} />
        <p class="pager keys muted">
          <kbd>J</kbd>
          <kbd>K</kbd> move <kbd>E</kbd> explain
          {mayDecide && (
            <>
              <kbd>X</kbd> select <kbd>A</kbd> approve <kbd>R</kbd> reject
            </>
          )}
        </p>
      </Card>
      {current && (
        <ReviewDetail
          item={current}
          isExplained={explained === current.id}
          onExplain={() => explain(current.id)}
          onDecide={mayDecide ? (verdict) => decide(verdict, [current]) : undefined}
        />
      )}
    </>
  );
}
