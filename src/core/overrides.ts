import type { SourceRule } from "./policy.js";
import { within } from "./scope.js";
import { parseUrl, underUrl } from "./urls.js";

// A grant has a scope, and the longest scope wins before any URL is compared (see `SourceBook`).

type Granted = Pick<SourceRule, "tool" | "class" | "url"> & { scope: string };

/** Whether, in the grant's scope, it takes every call that the rule would have had. */
export function overrides(grant: Granted, rule: SourceRule): boolean {
  if (rule.tool !== grant.tool || !within(rule.scope ?? grant.scope, grant.scope)) return false;
  const prefix = parseUrl(grant.url ?? null);
  const ruled = parseUrl(rule.url ?? null);
  if (prefix && !underUrl(prefix, ruled)) return false;
  return rule.scope !== grant.scope || prefix?.segments.length === ruled?.segments.length;
}

/** One for each URL that would lose its class to a grant that does not name it. */
export const overrideWarnings = (grant: Granted, rules: readonly SourceRule[]): string[] =>
  rules
    .filter((rule) => overrides(grant, rule) && rule.class !== grant.class)
    .filter(
      ({ url }) => url !== undefined && parseUrl(url)?.segments.length !== parseUrl(grant.url ?? null)?.segments.length,
    )
    .map(
      ({ tool, url, class: ruled = "relay" }) =>
        `${tool} has the class ${ruled} under ${url}. In ${grant.scope}, this grant overrides that with ${grant.class}.`,
    );
