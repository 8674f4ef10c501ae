import { type Items, namesOfItem } from "../../core/items.js";
import { ResultFields } from "../../core/result-fields.js";
import type { Layout } from "../../core/result-parts.js";
import type { Classification } from "../../core/sources.js";
import type { Transaction } from "../../store/transaction.js";

export function digestItems({ rules }: Transaction, items: readonly string[] | undefined): Items {
  if (items === undefined) return null;
  return [...new Set(items.flatMap(namesOfItem))].map(rules.itemDigest).join(",");
}

/** What a result holds, by a rule that has `fields` or `item`. It is kept with the event, and outlasts its text. */
export function readLayout(
  tx: Transaction,
  text: string,
  rule: Classification | undefined,
): { layout?: Layout; items?: Items } {
  if (!rule?.class) return {};
  const result = new ResultFields(text, rule, rule.class);
  return {
    layout: { classes: result.classes(tx.rules.policy.trusted), fields: rule.fields, item: rule.item },
    items: digestItems(tx, result.items()),
  };
}
