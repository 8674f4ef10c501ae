import type { JSX } from "preact";
import type { MemoryRecord } from "../../api/memories.js";
import type { ReviewRecord } from "../../api/review.js";
import { call } from "../api.js";
import { usePages, useTask } from "../load.js";
import { useSession } from "../session.js";
import { expiryText } from "../ui/memory-marks.js";
import { Button, Card, IdLink } from "../ui/parts.js";
import { Quote } from "../ui/quote.js";
import { Loaded, Notice, Pager } from "../ui/states.js";
import { deciding, type Verdict } from "./decisions.js";

const PAGE = 10;

function Verdicts({ decide }: { decide(verdict: Verdict): void }): JSX.Element | null {
  if (!useSession().may("review.approve")) return null;
  return (
    <div class="row">
      <Button onClick={() => decide("approve")}>Make it live…</Button>
      <Button onClick={() => decide("reject")}>Reject…</Button>
    </div>
  );
}

/** For a note that is shown without its version. That is read first, and must still be of the note on show. */
export function ProvisionalActions({ memory }: { memory: MemoryRecord }): JSX.Element {
  const { confirm, changed } = useSession();
  const reading = useTask();
  const decide = (verdict: Verdict): void =>
    reading.run(async () => {
      const { memory: current, version, copies, provisional } = await call("review.show", { id: memory.id });
      if (current.status === memory.status && current.content === memory.content)
        confirm(deciding(verdict, [{ ...current, version, copies, provisional }]));
      else changed(`${memory.id} has changed since it was shown. Nothing was decided.`);
    });
  return (
    <>
      <Verdicts decide={decide} />
      <Notice tone="bad">{reading.error}</Notice>
    </>
  );
}

function Note({ note }: { note: ReviewRecord }): JSX.Element {
  const { confirm } = useSession();
  return (
    <li class="record">
      <div class="stack tight">
        <Quote text={note.content} small />
        <small class="muted">
          <IdLink id={note.id} /> · {[note.group, note.scope, expiryText(note)].join(" · ")}
        </small>
      </div>
      <Verdicts decide={(verdict) => confirm(deciding(verdict, [note]))} />
    </li>
  );
}

/** A store that has none shows no card. */
export function ProvisionalNotes(): JSX.Element | null {
  const page = usePages((after) => call("review.list", { provisional: true, limit: PAGE, after }));
  if (!page.error && !page.data?.items.length && page.number === 1) return null;
  return (
    <Card title="Provisional notes" note="Recalled as unverified until they expire. They need no decision." flush>
      <Loaded from={page}>
        {({ items }) => (
          <ul aria-label="Provisional notes">
            {items.map((note) => (
              <Note key={note.id} note={note} />
            ))}
          </ul>
        )}
      </Loaded>
      <Pager of={page} />
    </Card>
  );
}
