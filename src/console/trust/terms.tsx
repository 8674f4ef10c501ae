import type { JSX } from "preact";
import type { ListedRule, TrustList } from "../../api/trust.js";
import { CustodyError } from "../../core/errors.js";
import { ClassBadge } from "../ui/sources.js";

type Fields = Record<string, string>;

export const fieldsText = (fields: Fields = {}): string =>
  Object.entries(fields)
    .map(([path, given]) => `${path}=${given}`)
    .join("\n");

export function parseFields(text: string | undefined): Fields | undefined {
  if (text === undefined) return undefined;
  const fields = new Map<string, string>();
  for (const line of text.split("\n").filter((each) => each.trim())) {
    const at = line.lastIndexOf("=");
    const path = line.slice(0, at).trim();
    if (at < 1 || fields.has(path))
      throw new CustodyError(
        "invalid-input",
        "Fields: give each once, on a line such as tickets.*.status=application.",
      );
    fields.set(path, line.slice(at + 1).trim());
  }
  return Object.fromEntries(fields);
}

/** A rule's class, then the fields that have their own, and the path of its items. */
export const Classes = ({ rule, trust }: { rule: ListedRule; trust: TrustList }): JSX.Element => (
  <ul class="terms">
    <li>{rule.class ? <ClassBadge name={rule.class} trust={trust} /> : "relay"}</li>
    {Object.entries(rule.fields ?? {}).map(([path, given]) => (
      <li key={path}>
        <code>{path}</code> <ClassBadge name={given} trust={trust} />
      </li>
    ))}
    {rule.item && (
      <li class="muted">
        item <code>{rule.item}</code>
      </li>
    )}
  </ul>
);
