import type { Outcome } from "../../api/actions.js";
import type { ReviewGroup, ReviewRecord } from "../../api/review.js";
import { messageOf } from "../../core/errors.js";
import { counted } from "../../core/wording.js";
import { call, request } from "../api.js";
import { memories } from "../format.js";
import type { Change } from "../session.js";
import { Check } from "../ui/form.js";
import { opening } from "../ui/memory-table.js";
import { outcomeText } from "../ui/plan.js";

export type Verdict = "approve" | "reject";

const WORDS = { approve: ["Approve", "Approved"], reject: ["Reject", "Rejected"] } as const;
const LISTED = 5;

/** The reason last given for each verdict, so that a run of like decisions takes two keys each. */
const lastReasons: Partial<Record<Verdict, string>> = {};

async function applyEach(plans: ReviewRecord[]): Promise<string[]> {
  const results: string[] = [];
  for (const { id } of plans)
    results.push(
      await request<Outcome>("operations/resume", { id }).then(outcomeText, (error) => `${id}: ${messageOf(error)}`),
    );
  return results;
}

export function deciding(verdict: Verdict, items: ReviewRecord[], mayApply: boolean): Change {
  const [verb, done] = WORDS[verdict];
  const plans = verdict === "approve" && mayApply ? items.filter(({ plan }) => plan?.steps.length) : [];
  return {
    title: `${verb} ${counted(items.length, "item")}?`,
    verb,
    dangerous: verdict === "reject",
    reason: lastReasons[verdict],
    body: (
      <>
        <ul class="items">
          {items.slice(0, LISTED).map((item) => (
            <li key={item.id} class="cut">
              {opening(item)}
            </li>
          ))}
          {items.length > LISTED && <li class="muted">and {items.length - LISTED} more</li>}
        </ul>
        {plans.length > 0 && <Check label={`Apply ${counted(plans.length, "plan")} now`} name="apply" defaultChecked />}
      </>
    ),
    async make(reason, { apply }) {
      const { decided } = await call(`review.${verdict}`, { ids: items.map(({ id }) => id), reason });
      lastReasons[verdict] = reason;
      return [`${done} ${counted(decided, "item")}.`, ...(apply ? await applyEach(plans) : [])].join(" ");
    },
  };
}

/** `through` is the newest item that was on show, so nothing that has arrived since is swept in. */
export function decidingGroup(verdict: Verdict, { source, count, plans = 0 }: ReviewGroup, through: string): Change {
  const [verb, done] = WORDS[verdict];
  return {
    title: `${verb} everything from ${source}?`,
    verb: `${verb} all`,
    dangerous: verdict === "reject",
    body:
      verdict === "approve" ? (
        <p>
          Agents will be able to recall {memories(count - plans)}, read by you or not.
          {plans > 0 && ` ${counted(plans, "plan")} will go on waiting, as plans are approved one by one.`}
        </p>
      ) : (
        <p>{counted(count, "item")} will leave the queue, and will not be recalled or applied.</p>
      ),
    async make(reason) {
      const { decided } = await call(`review.${verdict}`, { source, through, reason });
      return `${done} ${counted(decided, "item")}.`;
    },
  };
}
