import { nearNames } from "../../core/near-names.js";
import type { Policy, SourceRule } from "../../core/policy.js";
import { APPLICATION, REVIEWED, RUNTIME, UNKNOWN, UNWITNESSED, USER } from "../../core/vocabulary.js";

const BUILT_IN: string[] = [USER, APPLICATION, RUNTIME, REVIEWED, UNWITNESSED, UNKNOWN];

function suggestion(name: string, known: Iterable<string>): string {
  const [near] = nearNames(name, known);
  return near ? ` Did you mean ${near}?` : "";
}

/** Each class that a rule gives, and what it gives it to. */
const classesGiven = ({ tool, class: own, fields = {} }: SourceRule): { name: string; to: string }[] => [
  ...(own === undefined ? [] : [{ name: own, to: tool }]),
  ...Object.entries(fields).map(([path, name]) => ({ name, to: `the field ${path} of ${tool}` })),
];

/** What is valid in a policy, but is probably not what its author meant. */
export function likelyMistakes({ document, trusted }: Policy): string[] {
  const given = new Set([...BUILT_IN, ...document.sources.flatMap(classesGiven).map(({ name }) => name)]);
  const authorities = Object.entries(document.authorities);
  const used = new Set([...trusted, ...(document.provisional ?? []), ...authorities.flatMap(([, rule]) => rule.from)]);
  const neverGiven = (place: string, classes: string[]): string[] =>
    classes
      .filter((name) => !given.has(name))
      .map((name) => `${place} lists ${name}, which no rule gives, so only a grant could.${suggestion(name, given)}`);
  const mistakes = [
    ...neverGiven("trusted", document.trusted),
    ...neverGiven("provisional", document.provisional ?? []),
  ];
  for (const [name, rule] of authorities) {
    mistakes.push(...neverGiven(`authorities.${name}.from`, rule.from));
    if (rule.from.length === 0 && !rule.review)
      mistakes.push(`authorities.${name}.from is empty, so every claim is denied.`);
  }
  for (const [index, rule] of document.sources.entries()) {
    for (const { name, to } of classesGiven(rule)) {
      const hint = used.has(name) ? "" : suggestion(name, trusted);
      if (hint) mistakes.push(`sources[${index}] gives ${to} the class ${name}, which is not trusted.${hint}`);
      if (name === USER) mistakes.push(`sources[${index}] lets ${to} speak as the user, and so set their preferences.`);
    }
  }
  if (document.mode === "observe")
    mistakes.push("mode is observe, so what the policy would refuse is kept and recalled.");
  return mistakes;
}
