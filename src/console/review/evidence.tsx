import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { EvidenceEvent, EvidenceText, ReviewItem } from "../../api/review.js";
import { counted } from "../../core/wording.js";
import { call } from "../api.js";
import { useLoad, useTask } from "../load.js";
import { Badge, Button, IdLink } from "../ui/parts.js";
import { Quote } from "../ui/quote.js";
import { Loaded, Loading, Notice } from "../ui/states.js";

function Event({ item, event }: { item: string; event: EvidenceEvent }): JSX.Element {
  const reading = useTask<EvidenceText>();
  const read = (): void => reading.run(() => call("review.read", { id: item, event: event.id }));
  const whole = reading.result;
  return (
    <div class="evidence stack tight" aria-busy={reading.busy}>
      <div class="row">
        <code>{event.tool ?? "user"}</code>
        {event.tool && event.class && <Badge word={event.class} />}
        {event.blamed && <Badge word="to blame" tone="warn" />}
        <IdLink id={event.id} />
      </div>
      {whole && <Quote text={whole.text} small whole />}
      {whole?.entry != null && <small class="muted">Ledger entry {whole.entry} records that you read this.</small>}
      {!whole && !event.folded && <Quote text={event.text} small rest={{ length: event.length, load: read }} />}
      {!whole && event.folded && (
        <div class="row">
          <Button onClick={read}>Show the user's text</Button>
          <small class="muted">{counted(event.length, "character")}. The ledger records who reads it.</small>
        </div>
      )}
      <Notice tone="bad">{reading.error}</Notice>
    </div>
  );
}

function Events({ item, before }: { item: ReviewItem; before: number }): JSX.Element {
  const [isContinued, setContinued] = useState(false);
  const { id } = item.memory;
  const { total, unavailable, next } = item.evidencePage;
  const shown = before + item.evidence.length;
  return (
    <>
      {item.evidence.map((event) => (
        <Event key={event.id} item={id} event={event} />
      ))}
      {next && isContinued && <Evidence id={id} after={next} before={shown} />}
      {next && !isContinued && (
        <div class="row">
          <Button onClick={() => setContinued(true)}>Show more evidence</Button>
          <small class="muted">
            {shown} of {counted(total, "event")}
          </small>
        </div>
      )}
      {!next && (total === 0 || unavailable > 0) && (
        <p class="muted">
          {total === 0
            ? "No witnessed text is kept for it."
            : `The text of ${counted(unavailable, "more event")} is not kept, or is outside your scopes.`}
        </p>
      )}
    </>
  );
}

interface EvidenceProps {
  id: string;
  /** For a later page: its cursor, and how many events stand above it. */
  after?: string;
  before?: number;
}

export function Evidence({ id, after, before = 0 }: EvidenceProps): JSX.Element {
  const shown = useLoad(() => call("review.show", { id, after }), id);
  return (
    <Loaded from={shown}>
      {/* The last item's evidence must never be read as this one's. */}
      {(item) => (item.memory.id === id ? <Events key={id} item={item} before={before} /> : <Loading />)}
    </Loaded>
  );
}
