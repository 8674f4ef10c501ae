import type { CheckedStep } from "../../api/action-calls.js";
import type { Problem, UnwitnessedArgument } from "../../api/actions.js";
import { type Basis, classesOf } from "../../core/basis.js";
import type { Context, SeenEvent } from "../../core/context.js";
import { classesIn, partsWhere } from "../../core/result-parts.js";
import { fold } from "../../core/text/fold.js";
import { Evidence } from "../../core/text/quote.js";
import { isQuote } from "../../core/vocabulary.js";
import { readMemories } from "../../store/queries/memories.js";
import type { Transaction } from "../../store/transaction.js";
import { vouchingSources } from "../conversations/shorten.js";
import { asShown } from "../memories/shown.js";
import { holdsAmount, holdsValue } from "./whole-value.js";

interface Voice {
  classes: Basis;
  basis: Basis;
  evidence: Evidence;
}

/** Recalled quotes speak with the class of the event or field that they quote. Own words speak for nobody. */
async function recalledQuotes(tx: Transaction, context: Context): Promise<Voice[]> {
  const memories = context.recalledIds.size > 0 ? await readMemories(tx, [...context.recalledIds]) : [];
  return (await asShown(tx, tx.rules, memories))
    .filter(({ origin, content, status }) => isQuote(origin) && content !== null && status !== "revoked")
    .map((memory) => ({
      classes: memory.class ?? "",
      basis: memory.basis,
      evidence: new Evidence(memory.content as string, null),
    }));
}

/** The arguments that no fitting source gave. */
export async function unwitnessed(
  tx: Transaction,
  context: Context,
  steps: readonly CheckedStep[],
): Promise<UnwitnessedArgument[]> {
  const { trusted } = tx.rules.policy;
  const missing: UnwitnessedArgument[] = [];
  let sources: SeenEvent[] | undefined;
  let quotes: Voice[] | undefined;
  for (const [step, { witnessed }] of steps.entries()) {
    for (const { path, value, isNumber, from } of witnessed) {
      const folded = fold(value);
      const holds = (evidence: Evidence): boolean =>
        holdsValue(evidence, folded) || (isNumber === true && holdsAmount(evidence, folded));
      const fits = (classes: Basis, basis: Basis): boolean =>
        classes !== "" &&
        classesOf(classes).every((each) => from.includes(each)) &&
        // A tool that writes may only be handing back what an untrusted context put in.
        classesOf(basis).every((each) => trusted.has(each) || from.includes(each));
      const gives = (event: SeenEvent): boolean =>
        classesOf(classesIn(event)).some((each) => from.includes(each)) &&
        partsWhere(event, trusted, holds).some((part) => fits(classesIn(part), part.basis));
      sources ??= vouchingSources(tx, context);
      if (sources.findLast(gives)) continue;
      quotes ??= await recalledQuotes(tx, context);
      if (quotes.some(({ classes, basis, evidence }) => fits(classes, basis) && holds(evidence))) continue;
      missing.push({ step, path: path.slice(0, 200), from });
    }
  }
  return missing;
}

export const notWitnessed = ({ step, path, from }: UnwitnessedArgument): Problem => ({
  step,
  rule: "not-witnessed",
  message:
    `${path}: no source of class ${from.join(" or ").slice(0, 1000)} gave this value in this conversation. ` +
    "Use the exact value that such a source gave, or ask for it.",
});
