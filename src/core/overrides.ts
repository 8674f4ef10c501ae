import type { SourceRule } from "./policy.js";
import { within } from "./scope.js";
import { parseUrl, underUrl } from "./urls.js";

// A grant has a scope, and the longest scope wins before any URL is compared (see `SourceBook`).

type Granted = Pick<SourceRule, "tool" | "class" | "url" | "fields"> & { scope: string };

/** Whether, in the grant's scope, it takes every call that the rule would have had. */
export function overrides(grant: Granted, rule: SourceRule): boolean {
  if (rule.tool !== grant.tool || !within(rule.scope ?? grant.scope, grant.scope)) return false;
  const prefix = parseUrl(grant.url ?? null);
  const ruled = parseUrl(rule.url ?? null);
  if (prefix && !underUrl(prefix, ruled)) return false;
  return rule.scope !== grant.scope || prefix?.segments.length === ruled?.segments.length;
}

/** One for each URL that would lose its class to a grant that does not name it. */
const urlWarnings = (grant: Granted, rules: readonly SourceRule[]): string[] =>
  rules
    .filter((rule) => overrides(grant, rule) && rule.class !== grant.class)
    .filter(
      ({ url }) => url !== undefined && parseUrl(url)?.segments.length !== parseUrl(grant.url ?? null)?.segments.length,
    )
    .map(
      ({ tool, url, class: ruled = "relay" }) =>
        `${tool} has the class ${ruled} under ${url}. In ${grant.scope}, this grant overrides that with ${grant.class}.`,
    );

/** One for each rule with fields that would lose their classes, since a grant takes none that it does not name. */
const fieldWarnings = (grant: Granted, rules: readonly SourceRule[]): string[] =>
  rules
    .filter((rule) => overrides(grant, rule))
    .flatMap(({ tool, fields = {} }) => {
      const lost = Object.keys(fields).filter(
        (path) => fields[path] !== grant.class && !Object.hasOwn(grant.fields ?? {}, path),
      );
      if (lost.length === 0) return [];
      return (
        `In ${grant.scope}, this grant gives the class ${grant.class} to these fields of ${tool}, ` +
        `which had another: ${lost.join(", ")}. To keep their classes, list them in its fields too.`
      );
    });

export const overrideWarnings = (grant: Granted, rules: readonly SourceRule[]): string[] => [
  ...urlWarnings(grant, rules),
  ...fieldWarnings(grant, rules),
];
