import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { ReviewGroup } from "../../api/review.js";
import { requireId } from "../../core/ids.js";
import { counted } from "../../core/wording.js";
import { call } from "../api.js";
import { ago, figure } from "../format.js";
import { useLoad, usePages } from "../load.js";
import { useSession } from "../session.js";
import { opening } from "../ui/memory-table.js";
import { Badge, Button, Card } from "../ui/parts.js";
import { Empty, Loaded, Pager } from "../ui/states.js";
import { deciding, decidingGroup, type Verdict } from "./decisions.js";
import { ReviewDetail } from "./detail.js";
import { useSelection } from "./selection.js";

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

const numberOf = (id: string | undefined): number => (id === undefined ? 0 : requireId(id, "mem", "plan"));

interface QueueProps {
  source: string;
  /** The source's group with all that has arrived, if anything waits. */
  latest: ReviewGroup | undefined;
}

/** It holds what was waiting when it was opened. Later items join it only when the reviewer asks. */
export function Queue({ source, latest }: QueueProps): JSX.Element {
  const { may, confirm } = useSession();
  const [through, setThrough] = useState(latest?.newest);
  const groups = useLoad(async () => (through ? call("review.groups", { source, through }) : []), through);
  const page = usePages(
    async (after) =>
      through ? call("review.list", { source, through, limit: PAGE, after }) : { items: [], next: null },
    through,
  );
  const list = useRef<HTMLUListElement>(null);
  const [cursor, setCursor] = useState(through);
  const selection = useSelection();
  const [explained, explain] = useState<string>();
  const [group] = groups.data ?? [];
  const items = page.data?.items ?? [];
  // The newest come first, so when an item leaves, the cursor falls to the one that was below it.
  const current = items.find(({ id }) => numberOf(id) <= numberOf(cursor)) ?? items.at(-1);
  const mayDecide = may("review.approve");
  const isReady = mayDecide && !page.busy && !groups.busy;
  const hasArrivals = numberOf(latest?.newest) > numberOf(through) && !groups.busy;
  const arrivals = Math.max(1, (latest?.count ?? 0) - (group?.count ?? 0));

  const showArrivals = (): void => {
    setCursor(current?.id ?? latest?.newest);
    setThrough(latest?.newest);
  };
  const step = (by: number): void =>
    current && list.current?.querySelectorAll("button")[items.indexOf(current) + by]?.focus();
  const decide = (verdict: Verdict, chosen = selection.items): void => {
    const which = chosen.length === 0 && current ? [current] : chosen;
    if (isReady && which.length > 0) confirm(deciding(verdict, which, selection, may("operations.resume")));
  };
  useKeys({
    j: () => step(1),
    k: () => step(-1),
    x: () => current && selection.toggle(current),
    a: () => decide("approve"),
    r: () => decide("reject"),
    e: () => explain(current?.id),
  });

  const bulk = (verdict: Verdict, verb: string): JSX.Element =>
    selection.items.length > 0 ? (
      <Button disabled={!isReady} onClick={() => decide(verdict)}>
        {verb} {selection.items.length} selected…
      </Button>
    ) : (
      <Button
        disabled={!isReady || !group || (verdict === "approve" && group.count === group.plans)}
        onClick={() => group && confirm(decidingGroup(verdict, group))}
      >
        {verb} all…
      </Button>
    );
  return (
    <>
      <Card
        title={groups.data ? `${figure(group?.count ?? 0)} waiting` : "Waiting"}
        actions={mayDecide && [bulk("reject", "Reject"), bulk("approve", "Approve")]}
        flush
      >
        {groups.error && <Loaded from={groups}>{() => null}</Loaded>}
        <Loaded from={page}>
          {() =>
            items.length === 0 ? (
              <Empty title={group ? "Nothing is left on this page" : `Nothing is left from ${source}`} />
            ) : (
              <ul ref={list} class="queue">
                {items.map((item) => (
                  <li key={item.id} aria-current={item === current || undefined}>
                    {mayDecide && (
                      <input
                        type="checkbox"
                        aria-label={`Select ${item.id}`}
                        checked={selection.has(item)}
                        onChange={() => selection.toggle(item)}
                      />
                    )}
                    <button type="button" onFocus={() => setCursor(item.id)} onClick={() => setCursor(item.id)}>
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
        {hasArrivals && (
          <div class="pager">
            <span class="muted grow">More has arrived since you opened this source.</span>
            <Button onClick={showArrivals}>Show {counted(arrivals, "new item")}</Button>
          </div>
        )}
        <p class="pager keys muted">
          <span>
            <kbd>J</kbd>
            <kbd>K</kbd> move
          </span>
          <span>
            <kbd>E</kbd> explain
          </span>
          {mayDecide && (
            <>
              <span>
                <kbd>X</kbd> select
              </span>
              <span>
                <kbd>A</kbd> approve
              </span>
              <span>
                <kbd>R</kbd> reject
              </span>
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
