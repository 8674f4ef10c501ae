import { bearsOn, permit, scopesFor } from "../api/caller.js";
import type { Request } from "../api/calls.js";
import type { GrantView, SourceUse, TrustList, WithdrawalView, Withdrawn } from "../api/trust.js";
import { CustodyError } from "../core/errors.js";
import { formatId } from "../core/ids.js";
import { within } from "../core/scope.js";
import { type Grant, inForce, type Withdrawal } from "../core/sources.js";
import { DAY, isoTime, isoTimeOrNull } from "../core/time.js";
import { keptUrl, parseUrl, underUrl } from "../core/urls.js";
import { putInForce } from "../incidents/changes.js";
import { reportOn } from "../incidents/revoke.js";
import { resolveSelector } from "../incidents/selection.js";
import { safeText } from "../memory/prepare.js";
import type { Rules } from "../store/rules.js";
import type { Session } from "../store/session.js";
import { readToolTallies } from "../store/tallies.js";
import type { Transaction } from "../store/transaction.js";
import { changedTools, repin } from "./pins.js";
import { futureTime } from "./tokens.js";

type Target = Pick<Grant, "tool" | "scope" | "url">;

const sameTarget = (a: Target, b: Target): boolean =>
  a.tool === b.tool &&
  a.scope === b.scope &&
  JSON.stringify(parseUrl(a.url ?? null)) === JSON.stringify(parseUrl(b.url ?? null));

function encloses(outer: Target, inner: Target): boolean {
  const prefix = parseUrl(outer.url ?? null);
  return (
    outer.tool === inner.tool &&
    within(outer.scope, inner.scope) &&
    (!prefix || underUrl(prefix, parseUrl(inner.url ?? null)))
  );
}

const grantView = ({ from, until, ended, ...rest }: Grant, now: number): GrantView => ({
  ...rest,
  at: isoTime(from),
  until: isoTimeOrNull(until),
  status: ended ?? (now < (until ?? Infinity) ? "active" : "expired"),
});

const withdrawalView = ({ from, until, incident, ...rest }: Withdrawal): WithdrawalView => ({
  ...rest,
  at: isoTime(from),
  until: isoTimeOrNull(until),
  incident: formatId("inc", incident),
  status: until === null ? "active" : "ended",
});

function endGrants(tx: Transaction, chosen: (grant: Grant) => boolean, ended: Grant["ended"]): void {
  for (const each of tx.rules.grants) {
    if (!each.ended && inForce(each, tx.now) && chosen(each))
      tx.putRecord("grant", each.id, { ...each, until: tx.now, ended });
  }
}

/** The withdrawal that a grant would end. One made higher up is not a department's to override. */
function withdrawalInTheWay(rules: Rules, target: Target): Withdrawal | undefined {
  const standing = rules.withdrawals.filter((each) => each.until === null && encloses(each, target));
  const wider = standing.find((each) => !sameTarget(each, target));
  if (!wider) return standing[0];
  const where = `${wider.scope}${wider.url ? ` for ${wider.url}` : ""}`;
  throw new CustodyError(
    "conflict",
    `${target.tool} is withdrawn in ${where}, which covers this. Grant it there to trust it again.`,
  );
}

export async function grant(session: Session, request: Request<"trust.grant">): Promise<GrantView> {
  const { store, caller } = session;
  const { expires, ...given } = {
    ...request,
    url: keptUrl(request.url) ?? undefined,
    reason: safeText(request.reason),
  };
  permit(caller, given.scope);
  if (request.url?.includes("?"))
    throw new CustodyError("invalid-input", "url: a prefix is an origin and a path. Remove the part from ? on.");
  const until = expires === undefined ? null : futureTime(expires, store.clock());
  const rules = await store.rules();
  const withdrawal = withdrawalInTheWay(rules, given);
  const existing = rules.incidents.find(
    ({ id, lifted, selector }) => id === withdrawal?.incident && !lifted && selector.until === null,
  );
  if (existing) {
    // The withdrawal's incident would otherwise go on revoking all that the newly trusted tool returns.
    const end = Math.max(await store.commit({ run: (tx) => tx.tick() }), existing.selector.since ?? 0);
    await putInForce(session, {
      existing,
      selector: { ...existing.selector, until: end },
      reason: `Granted again: ${given.reason}`,
    });
  }
  return store.commit({
    run(tx) {
      const ending = withdrawalInTheWay(tx.rules, given);
      if (ending?.id !== withdrawal?.id)
        throw new CustodyError(
          "conflict",
          `Someone else changed the trust in ${given.tool} just now. Look at it again.`,
        );
      tx.tick();
      if (ending) tx.putRecord("withdrawal", ending.id, { ...ending, until: tx.now });
      endGrants(tx, (each) => sameTarget(each, given), "replaced");
      const granted: Grant = { id: `grant_${tx.head.size}`, ...given, by: caller.actor, from: tx.now, until };
      tx.putRecord("grant", granted.id, granted);
      repin(tx, granted);
      const { scope, url, ...stated } = given;
      const change = {
        ...stated,
        grant: granted.id,
        site: parseUrl(url ?? null)?.origin,
        expires: isoTimeOrNull(until),
      };
      tx.append({ actor: caller.actor, scope, type: "trust-granted", change });
      return grantView(granted, tx.now);
    },
  });
}

export async function withdraw(session: Session, request: Request<"trust.withdraw">): Promise<Withdrawn> {
  const { actor } = session.caller;
  const selector = await resolveSelector(session, request, true);
  const target = { tool: request.tool, scope: request.scope, url: selector.url };
  const reason = safeText(request.reason);
  const standing = (await session.store.rules()).withdrawals.find(
    (each) => each.until === null && sameTarget(each, target),
  );
  const existing = (await session.store.rules()).incidents.find(
    ({ id, lifted }) => id === standing?.incident && !lifted,
  );
  // A second withdrawal never shortens the first: that is what amending the incident is for.
  if (existing && selector.since !== null)
    selector.since = existing.selector.since && Math.min(selector.since, existing.selector.since);
  selector.strict ||= existing?.selector.strict ?? false;
  let recorded!: Withdrawal;
  const walked = await putInForce(session, {
    selector,
    existing,
    reason,
    alongside(tx, incident) {
      tx.tick();
      endGrants(tx, (each) => encloses(target, each), "withdrawn");
      for (const each of tx.rules.withdrawals) {
        if (each.until === null && sameTarget(each, target))
          tx.putRecord("withdrawal", each.id, { ...each, until: tx.now });
      }
      recorded = {
        id: `withdrawal_${tx.head.size}`,
        ...target,
        by: actor,
        reason,
        from: tx.now,
        until: null,
        incident: incident.id,
      };
      tx.putRecord("withdrawal", recorded.id, recorded);
      tx.append({
        actor,
        scope: target.scope,
        type: "trust-withdrawn",
        change: { tool: target.tool, reason, incident: incident.id },
      });
    },
  });
  return { ...withdrawalView(recorded), report: await reportOn(session, walked, request) };
}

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

export async function listTrust(session: Session, request: Request<"trust.list">): Promise<TrustList> {
  const scopes = scopesFor(session.caller, request.scope);
  const rules = await session.store.rules();
  const relevant = <T extends { scope?: string }>(all: T[]): T[] => all.filter(({ scope }) => bearsOn(scopes, scope));
  const newestFirst = (a: { from: number }, b: { from: number }): number => b.from - a.from;
  return {
    rules: relevant(rules.policy.document.sources),
    trusted: [...rules.policy.trusted],
    grants: relevant(rules.grants)
      .sort(newestFirst)
      .map((each) => grantView(each, session.store.clock())),
    withdrawals: relevant(rules.withdrawals).sort(newestFirst).map(withdrawalView),
    changed: relevant(changedTools([...rules.pins.values()])),
    seen: await toolsSeen(session, scopes),
  };
}

/** Marks the grants whose time has run out, which already give no class. The caller appends the entry. */
export function expireGrants(tx: Transaction): number {
  const expired = tx.rules.grants.filter(({ ended, until }) => !ended && until !== null && until <= tx.now);
  for (const each of expired) tx.putRecord("grant", each.id, { ...each, ended: "expired" });
  return expired.length;
}
