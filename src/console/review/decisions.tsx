import type { JSX } from "preact";
import type { Reviewed, ReviewGroup, ReviewRecord } from "../../api/review.js";
import { hasCode, messageOf } from "../../core/errors.js";
import { counted } from "../../core/wording.js";
import { call } from "../api.js";
import { memories } from "../format.js";
import type { Change } from "../session.js";
import { Check } from "../ui/form.js";
import { opening } from "../ui/memory-table.js";
import { applyPlan } from "../ui/plan.js";
import type { Selection } from "./selection.js";

// Each decision carries the versions that were on show, so it decides what its dialog counts, or nothing.

export type Verdict = "approve" | "reject";

const WORDS = { approve: ["Approve", "Approved"], reject: ["Reject", "Rejected"] } as const;
const LISTED = 5;

const withCopies = (items: string, copies = 0): string =>
  copies > 0 ? `${items} and ${counted(copies, "copy", "copies")}` : items;

const equalNotes = (count: number): string => `${counted(count, "provisional note")} with the same text`;

/** Items with one text for the same readers share their provisional notes. */
function provisionalOf(items: ReviewRecord[]): number {
  const textOf = ({ scope, user, shared, content }: ReviewRecord): string =>
    JSON.stringify([scope, shared ? null : user, content]);
  const counts = new Map(items.map((item) => [textOf(item), item.provisional ?? 0]));
  return [...counts.values()].reduce((sum, count) => sum + count, 0);
}

const AlsoWithdrawn = ({ count = 0 }: { count?: number }): JSX.Element | null =>
  count > 0 ? <p>This also withdraws {equalNotes(count)}.</p> : null;

function decidedText(verdict: Verdict, items: number, { decided, provisional }: Reviewed): string {
  const equals = provisional ? ` That also withdrew ${equalNotes(provisional)}.` : "";
  return `${WORDS[verdict][1]} ${withCopies(counted(items, "item"), decided - items)}.${equals}`;
}

async function applyEach(plans: ReviewRecord[]): Promise<string[]> {
  const results: string[] = [];
  for (const { id } of plans) results.push(await applyPlan(id).catch((error) => `${id}: ${messageOf(error)}`));
  return results;
}

export function deciding(verdict: Verdict, items: ReviewRecord[], selection?: Selection, mayApply = false): Change {
  const [verb] = WORDS[verdict];
  const plans = verdict === "approve" && mayApply ? items.filter(({ plan }) => plan?.steps.length) : [];
  const copies = items.reduce((sum, item) => sum + (item.copies ?? 0), 0);
  return {
    title: `${verb} ${withCopies(counted(items.length, "item"), copies)}?`,
    verb,
    dangerous: verdict === "reject",
    kind: verdict,
    body: (
      <>
        <ul class="items">
          {items.slice(0, LISTED).map((item) => (
            <li key={item.id}>
              <span class="cut">{opening(item)}</span>
              <small class="muted">{item.scope}</small>
            </li>
          ))}
          {items.length > LISTED && <li class="muted">and {items.length - LISTED} more</li>}
        </ul>
        {verdict === "reject" && <AlsoWithdrawn count={provisionalOf(items)} />}
        {plans.length > 0 && <Check label={`Apply ${counted(plans.length, "plan")} now`} name="apply" defaultChecked />}
      </>
    ),
    async make(reason, { apply }) {
      const decision = { ids: items.map(({ id }) => id), versions: items.map(({ version }) => version), reason };
      const reviewed = await call(`review.${verdict}`, decision).catch(async (error: unknown) => {
        if (hasCode(error, "conflict")) await selection?.dropChanged();
        throw error;
      });
      selection?.drop(items);
      return [decidedText(verdict, items.length, reviewed), ...(apply ? await applyEach(plans) : [])].join(" ");
    },
  };
}

export function decidingGroup(verdict: Verdict, group: ReviewGroup): Change {
  const { source, count, plans = 0, copies, version } = group;
  const [verb] = WORDS[verdict];
  const items = verdict === "approve" ? count - plans : count;
  return {
    title: `${verb} ${withCopies(counted(items, "item"), copies)} from ${source}?`,
    verb: `${verb} all`,
    dangerous: verdict === "reject",
    body:
      verdict === "approve" ? (
        <p>
          Agents will be able to recall {memories(items)}, read by you or not.
          {plans > 0 && ` ${counted(plans, "plan")} will go on waiting, as plans are approved one by one.`}
        </p>
      ) : (
        <>
          <p>{counted(items, "item")} will leave the queue, and will not be recalled or applied.</p>
          <AlsoWithdrawn count={group.provisional} />
        </>
      ),
    async make(reason) {
      const reviewed = await call(`review.${verdict}`, { source, version, reason });
      return decidedText(verdict, items, reviewed);
    },
  };
}
