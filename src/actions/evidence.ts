import type { CheckedStep } from "../api/action-calls.js";
import type { Citations, Problem } from "../api/actions.js";
import type { Request } from "../api/calls.js";
import { classesOf } from "../core/basis.js";
import type { Context } from "../core/context.js";
import { idNumber } from "../core/ids.js";
import { fold } from "../core/text/fold.js";
import { contains, Evidence } from "../core/text/quote.js";
import { chatOf } from "../memory/chat.js";
import { readHits } from "../store/lineage.js";
import { readMemories } from "../store/memories.js";
import type { Session } from "../store/session.js";
import type { Transaction } from "../store/transaction.js";

const JOINED_BEFORE = /[\p{L}\p{N}][._@+-]?$/u;
const JOINED_AFTER = /^[._@+-]?[\p{L}\p{N}]/u;
const SPACED_SCRIPT = /^[\u0020-\u052f]*$/;

/** Whole words are not enough for an argument: bob@acme.co is whole words of bob@acme.co.uk, and 50 of 50.99. */
function holdsValue(evidence: Evidence, folded: string): boolean {
  if (folded === "" || !contains(evidence, folded)) return false;
  const text = evidence.haystack.folded;
  const joined = (side: string, pattern: RegExp): boolean => SPACED_SCRIPT.test(side) && pattern.test(side);
  let at = text.indexOf(folded);
  if (at < 0) return true;
  for (; at >= 0; at = text.indexOf(folded, at + 1)) {
    const [before, after] = [
      text.slice(Math.max(0, at - 2), at),
      text.slice(at + folded.length, at + folded.length + 2),
    ];
    if (!joined(before, JOINED_BEFORE) && !joined(after, JOINED_AFTER)) return true;
  }
  return false;
}

interface Voice {
  class: string | null;
  basis: string;
  evidence?: Evidence | undefined;
}

/** Recalled quotes speak with the class of the event that they quote. Own words speak for nobody. */
async function recalledQuotes(tx: Transaction, context: Context): Promise<Voice[]> {
  const memories = context.recalledIds.size > 0 ? await readMemories(tx, [...context.recalledIds]) : [];
  return memories
    .filter(({ origin, content }) => (origin === "USER" || origin === "TOOL") && content !== null)
    .map((memory) => ({ ...memory, evidence: new Evidence(memory.content as string, null) }));
}

/** The arguments that no fitting source gave. */
export async function unwitnessed(
  tx: Transaction,
  context: Context,
  steps: readonly CheckedStep[],
): Promise<Problem[]> {
  const { trusted } = tx.rules.policy;
  const problems: Problem[] = [];
  let quotes: Voice[] | undefined;
  for (const [step, { witnessed }] of steps.entries()) {
    for (const { path, value, from } of witnessed) {
      const folded = fold(value);
      const gives = ({ class: speaker, basis, evidence }: Voice): boolean =>
        from.includes(speaker ?? "") &&
        // A tool that writes may only be handing back what an untrusted context put in.
        classesOf(basis).every((each) => trusted.has(each) || from.includes(each)) &&
        evidence !== undefined &&
        holdsValue(evidence, folded);
      if (context.sources.findLast(gives)) continue;
      quotes ??= await recalledQuotes(tx, context);
      if (quotes.some(gives)) continue;
      const message =
        `${path.slice(0, 200)}: no source of class ${from.join(" or ").slice(0, 1000)} gave this value in this conversation. ` +
        "Use the exact value that such a source gave, or ask for it.";
      problems.push({ step, rule: "not-witnessed", message });
    }
  }
  return problems;
}

export function checkCitations(session: Session, request: Request<"conversation.citations">): Promise<Citations> {
  const chat = chatOf(session, request.conversation);
  return session.store.commit({
    conversations: chat.involved,
    async run(tx) {
      const context = tx.conversation(chat.digest)?.context;
      const results = context?.sources.filter(({ kind, hits }) => kind === "tool" && hits.length === 0) ?? [];
      const hits = await readHits(
        tx,
        request.ids.flatMap((id) => idNumber(id, "mem") ?? []),
      );
      const retrieved = (id: string): boolean => {
        const memory = idNumber(id, "mem");
        if (memory !== undefined && context?.recalledIds.has(memory)) return !hits.has(memory);
        return results.some(({ evidence }) => evidence && holdsValue(evidence, fold(id)));
      };
      const refused = [...new Set(request.ids)].filter((id) => !retrieved(id));
      const reason = `Never retrieved in this conversation, or since revoked: ${refused.join(", ")}. Cite only ids that a recall or a tool gave you.`;
      return { ok: refused.length === 0, refused, reason: refused.length === 0 ? null : reason };
    },
  });
}
