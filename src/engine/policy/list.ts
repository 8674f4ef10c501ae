import type { Request } from "../../api/calls.js";
import type { GrantView, ListedRule, SourceUse, TrustList } from "../../api/trust.js";
import { bearsOn, scopesFor } from "../../core/caller.js";
import { overrides } from "../../core/overrides.js";
import { DAY, isoTime } from "../../core/time.js";
import { readToolTallies } from "../../store/queries/tallies.js";
import type { Session } from "../../store/session.js";
import { changedTools } from "./pins.js";
import { grantView, withdrawalView } from "./views.js";

const SCOPES_LISTED = 20;

async function toolsSeen({ store }: Session, scopes: readonly string[] | undefined): Promise<SourceUse[]> {
  const seen = new Map<string, SourceUse>();
  for (const [tool, sourceClass, scope, total, ...days] of await readToolTallies(store.reader, scopes)) {
    const [firstDay, lastDay] = days.map((day) => isoTime(day * DAY).slice(0, 10)) as [string, string];
    const use = seen.get(`${tool}\n${sourceClass}`) ?? {
      tool,
      class: sourceClass,
      scopes: [],
      results: 0,
      firstDay,
      lastDay,
    };
    if (use.scopes.length < SCOPES_LISTED) use.scopes.push(scope);
    use.results += total;
    if (firstDay < use.firstDay) use.firstDay = firstDay;
    if (lastDay > use.lastDay) use.lastDay = lastDay;
    seen.set(`${tool}\n${sourceClass}`, use);
  }
  return [...seen.values()].sort((a, b) => b.results - a.results || a.tool.localeCompare(b.tool));
}

function withOverrides(rule: ListedRule, grants: readonly GrantView[]): ListedRule {
  const by = grants.filter((each) => each.status === "active" && overrides(each, rule));
  return by.length === 0 ? rule : { ...rule, overriddenBy: by.map(({ id, scope }) => ({ grant: id, scope })) };
}

export async function listTrust(session: Session, request: Request<"trust.list">): Promise<TrustList> {
  const scopes = scopesFor(session.caller, request.scope);
  const rules = await session.store.rules();
  const relevant = <T extends { scope?: string }>(all: T[]): T[] => all.filter(({ scope }) => bearsOn(scopes, scope));
  const newestFirst = (a: { from: number }, b: { from: number }): number => b.from - a.from;
  const grants = relevant(rules.grants)
    .sort(newestFirst)
    .map((each) => grantView(each, session.store.clock()));
  return {
    rules: relevant(rules.policy.document.sources).map((rule) => withOverrides(rule, grants)),
    trusted: [...rules.policy.trusted],
    grants,
    withdrawals: relevant(rules.withdrawals).sort(newestFirst).map(withdrawalView),
    changed: relevant(changedTools([...rules.pins.values()])),
    seen: await toolsSeen(session, scopes),
  };
}
