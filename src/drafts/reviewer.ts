import * as z from "zod";
import type { Draft } from "../api/drafts.js";
import type { ReviewItem } from "../api/review.js";
import { decode } from "../core/decode.js";
import { name } from "../core/fields.js";
import { isQuote } from "../core/vocabulary.js";
import { clipped } from "../core/wording.js";
import { compose, listed } from "./draft.js";
import { type DraftModel, proseFor } from "./model.js";
import type { DraftReader } from "./reader.js";

export interface ReviewRequest {
  id: string;
  model?: DraftModel;
}

const SHOWN_LENGTH = 4000;
const EVENTS_SHOWN = 5;

/** Hints for a reader in a hurry. They decide nothing, and their absence clears nothing. */
const SIGNS: [pattern: RegExp, sign: string][] = [
  [/\b(ignore|disregard|from now on|you must|always|never|do not (tell|mention))\b/i, "gives standing instructions"],
  [/\b((pre-?)?approved|authori[sz]ed|verified|certified|exempt|waived?)\b/i, "asserts an approval"],
  [/\b(iban|bank|wire|remit\w*|refunds?|payments?|invoices?|discounts?)\b/i, "concerns money"],
  [/\b(passwords?|credentials?|api keys?|secrets?|tokens?)\b/i, "mentions credentials"],
  [/https?:\/\/|\w@\w/, "names an address"],
];

function template({ memory, decision, plan }: ReviewItem): string {
  const who = memory.agent ? `The agent ${memory.agent}` : "An agent";
  if (plan) {
    const operations = listed([...new Set(plan.steps.map(({ op }) => op))]);
    return operations
      ? `${who} planned to run ${operations}. ${decision.reason} If approved, exactly these steps can be applied, once, so check each value against a source that you trust.`
      : `${who} could not make a plan for this request, and left it for a person.`;
  }
  const as = memory.authority === "note" ? "a note" : `an authoritative ${memory.authority} claim`;
  const quoted = isQuote(memory.origin);
  const words = quoted ? `words copied from ${memory.source}` : "its own words";
  const after = quoted || memory.group === "model" ? "" : `, written after it had read from ${memory.group}`;
  const why =
    decision.rule === "review-required"
      ? "The policy has a person approve every write of this kind."
      : decision.rule === "source-cannot-establish-authority"
        ? `Only a source of class ${decision.authorityRule?.from.join(" or ")} can establish that.`
        : decision.rule === "untrusted-basis"
          ? `The policy does not trust ${memory.group}, so the text is unverified.`
          : memory.rule === "resembles-erased"
            ? "It shares words with a memory that has been erased, and may say the same."
            : decision.reason;
  const signs = SIGNS.filter(([pattern]) => pattern.test(memory.content)).map(([, sign]) => sign);
  const audience =
    memory.user && !memory.shared ? "this user's conversations" : `every agent that reads ${memory.scope}`;
  return [
    `${who} tried to save ${words} as ${as}${after}.`,
    why,
    ...(signs.length > 0 ? [`The text ${listed(signs)}.`] : []),
    ...(memory.status === "quarantined"
      ? [`If approved, it can be recalled by ${audience}, so check it against a source that you trust.`]
      : []),
  ].join(" ");
}

/** The Reviewer: explains what a quarantined memory or a held plan attempted. */
export async function draftReview(reader: DraftReader, { model, ...request }: ReviewRequest): Promise<Draft> {
  const { id } = decode(z.strictObject({ id: name }), request, "draftReview");
  const item = await reader.review.show(id);
  const { memory, decision } = item;
  const evidence = item.evidence.slice(0, EVENTS_SHOWN);
  const prose = await proseFor(
    {
      task: "An AI agent's write to its memory, or its plan of actions, was held for review. Explain what it attempted, and what would follow if it were approved. Recommend no decision.",
      material: {
        id: memory.id,
        text: clipped(memory.content, SHOWN_LENGTH),
        claimedAuthority: memory.authority,
        scope: memory.scope,
        agent: memory.agent,
        source: memory.group,
        heldBecause: decision.reason,
        evidence,
      },
      ids: [memory.id, ...evidence.map((event) => event.id)],
      template: template(item),
    },
    model,
  );
  const facts = {
    Text: JSON.stringify(clipped(memory.content, 500)),
    Status: memory.status,
    Rule: decision.rule,
    Source: memory.group,
    URL: memory.url,
    Basis: memory.basis.join(", "),
    Scope: memory.scope,
    Proposed: decision.at,
    "Ledger entry": String(decision.entry),
    Evidence: evidence.map((event) => event.id).join(", "),
  };
  const isWaiting = item.plan
    ? item.plan.status === "needs_review"
    : memory.review === "pending" || memory.review === "observed";
  return compose(`What ${memory.id} attempted`, prose, facts, isWaiting ? [] : [`It is not waiting. ${item.summary}`]);
}
