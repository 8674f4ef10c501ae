import type { JSX } from "preact";
import { counted } from "../../core/wording.js";
import { call } from "../api.js";
import { ago, day, figure } from "../format.js";
import { useLoad } from "../load.js";
import { href, type Params } from "../route.js";
import { PageHead } from "../ui/parts.js";
import { Empty, Loaded } from "../ui/states.js";
import { Queue } from "./review-queue.js";

const GROUPS_SHOWN = 100;

export function Review({ params }: { params: Params }): JSX.Element {
  const groups = useLoad(() => call("review.groups", {}));
  return (
    <>
      <PageHead title="Review" note="Quarantined memories and held plans, by the source that made them untrusted." />
      <Loaded from={groups}>
        {(all) => {
          const group = all.find(({ source }) => source === params.source) ?? all[0];
          if (!group) {
            return (
              <div class="card">
                <Empty title="Nothing is waiting">Writes that an untrusted source may have shaped are held here.</Empty>
              </div>
            );
          }
          return (
            <div class="review">
              <nav class="card groups" aria-label="Sources">
                {all.slice(0, GROUPS_SHOWN).map(({ source, count, oldest, expires }) => (
                  <a key={source} href={href("review", { source })} aria-current={source === group.source || undefined}>
                    <code class="cut">{source}</code>
                    <span class="count">{figure(count)}</span>
                    <small class="muted" title={`The oldest leaves the queue undecided on ${day(expires)}`}>
                      oldest {ago(oldest)}
                    </small>
                  </a>
                ))}
                {all.length > GROUPS_SHOWN && (
                  <p class="pager muted">{counted(all.length - GROUPS_SHOWN, "smaller group")}</p>
                )}
              </nav>
              <Queue key={group.source} group={group} />
            </div>
          );
        }}
      </Loaded>
    </>
  );
}
