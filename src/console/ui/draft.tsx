import type { JSX } from "preact";
import type { Draft } from "../../api/drafts.js";
import { Badge, Facts } from "./parts.js";
import { Warnings } from "./states.js";

/** `brief` leaves out the facts, where the page already shows them. */
export const DraftView = ({ draft, brief }: { draft: Draft; brief?: boolean }): JSX.Element => (
  <div class="draft stack">
    <div class="row">
      <Badge word="draft" />
      <span class="muted">Written by a {draft.writtenBy}. It decides nothing, and is not stored.</span>
    </div>
    <p class="prose">{draft.prose}</p>
    {!brief && <Facts of={Object.fromEntries(draft.facts.map(({ label, value }) => [label, value]))} />}
    <Warnings of={[...(draft.discarded ? [`${draft.discarded} The template is shown.`] : []), ...draft.warnings]} />
  </div>
);
