import type { JSX } from "preact";
import type { MemoryRecord } from "../../api/memories.js";
import type { UserOptions } from "../../api/users.js";
import { LIMITS } from "../../core/limits.js";
import type { Status } from "../../core/vocabulary.js";
import { call } from "../api.js";
import { moment } from "../format.js";
import { type Change, useSession } from "../session.js";
import { Lines } from "../ui/form.js";
import { expiryText, Marks, Said } from "../ui/memory-marks.js";
import { opening } from "../ui/memory-table.js";
import { Badge, Button, IdLink } from "../ui/parts.js";
import { Quote } from "../ui/quote.js";
import { erasing } from "./erasing.js";

const PAST_CORRECTING: Status[] = ["superseded", "revoked", "erased"];

const correcting = (person: UserOptions, { id, content }: MemoryRecord): Change => ({
  title: "Correct this memory?",
  verb: "Correct",
  asksNoReason: true,
  body: (
    <>
      <Quote text={content} small />
      <Lines label={`What ${person.user} says instead`} name="content" maxLength={LIMITS.typedLength} required />
      <p class="muted">
        It is stored as their own words, so type only what they told you. The old text becomes history.
      </p>
    </>
  ),
  async make(_reason, values) {
    const decision = await call("user.correct", { ...person, id, content: values.content ?? "" });
    if (decision.verdict === "DENY") throw new Error(`The policy denies it under the rule ${decision.rule}.`);
    return decision.verdict === "ALLOW" ? `Corrected ${id}.` : "The correction waits for review.";
  },
});

const restoring = (person: UserOptions, { id, content }: MemoryRecord): Change => ({
  title: "Restore this memory?",
  verb: "Restore",
  asksNoReason: true,
  body: (
    <>
      <Quote text={content} small />
      <p>
        {person.user} asked an agent to forget it. The ledger records a restoration as their wish, so ask them first.
      </p>
    </>
  ),
  make: async () => `${id} is ${(await call("user.confirm", { ...person, id })).status}.`,
});

export function PersonsMemory({ person, memory }: { person: UserOptions; memory: MemoryRecord }): JSX.Element {
  const { may, confirm } = useSession();
  const { id, status, scope, at, shared, evidence } = memory;
  const facts = [scope, moment(at), shared && "shared", expiryText(memory)];
  return (
    <li class="record">
      <div class="stack tight">
        <p class="row">
          <span>{opening(memory)}</span>
          <Badge word={status} />
          <Marks {...memory} />
        </p>
        {evidence && <Said quotes={evidence} />}
        <small class="muted">
          <IdLink id={id} /> · {facts.filter(Boolean).join(" · ")}
        </small>
      </div>
      <div class="row">
        {may("user.confirm") && status === "forgotten" && (
          <Button onClick={() => confirm(restoring(person, memory))}>Restore…</Button>
        )}
        {may("user.correct") && !PAST_CORRECTING.includes(status) && (
          <Button onClick={() => confirm(correcting(person, memory))}>Correct…</Button>
        )}
        {may("memories.erase") && status !== "erased" && (
          <Button onClick={() => confirm(erasing("Forget this memory for good?", "Forget", { id }))}>Forget…</Button>
        )}
      </div>
    </li>
  );
}
