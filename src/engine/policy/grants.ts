import type { Request } from "../../api/calls.js";
import type { GrantView, Withdrawn } from "../../api/trust.js";
import { permit } from "../../core/caller.js";
import { CustodyError } from "../../core/errors.js";
import { isMisspelling } from "../../core/near-names.js";
import { overrideWarnings } from "../../core/overrides.js";
import { fieldsLessTrusted } from "../../core/policy.js";
import { within } from "../../core/scope.js";
import { type Grant, isActive, type Withdrawal } from "../../core/sources.js";
import { safeText } from "../../core/text/safe-text.js";
import { futureTime, isoTimeOrNull } from "../../core/time.js";
import { keptUrl, parseUrl, underUrl } from "../../core/urls.js";
import { UNKNOWN } from "../../core/vocabulary.js";
import type { Rules } from "../../store/queries/rules.js";
import type { Session } from "../../store/session.js";
import type { Transaction } from "../../store/transaction.js";
import { putInForce } from "../incidents/changes.js";
import { reportOn } from "../incidents/revoke.js";
import { resolveSelector } from "../incidents/selection.js";
import { repin } from "./pins.js";
import { grantView, withdrawalView } from "./views.js";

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

function endGrants(tx: Transaction, chosen: (grant: Grant) => boolean, ended: Grant["ended"]): void {
  for (const each of tx.rules.grants) {
    if (isActive(each, tx.now) && chosen(each)) tx.putRecord("grant", each.id, { ...each, until: tx.now, ended });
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

/** A class may be any word, so a slip in one that carries trust would make a grant that quietly gives none. */
function refuseMisspelling({ policy }: Rules, given: string): void {
  const { authorities, sources } = policy.document;
  const powerful = [...policy.trusted, ...Object.values(authorities).flatMap(({ from }) => from)];
  if ([UNKNOWN, ...powerful, ...sources.map((rule) => rule.class)].includes(given)) return;
  const meant = powerful.find((known) => isMisspelling(given, known));
  if (meant === undefined) return;
  throw new CustodyError(
    "invalid-input",
    `class: the policy has no class ${given}. Did you mean ${meant}? If not, name ${given} in a rule of the policy first.`,
  );
}

function withWarnings(granted: Grant, { policy, grants }: Rules, now: number): GrantView {
  const warnings = overrideWarnings(granted, [
    ...policy.document.sources,
    ...grants.filter((each) => isActive(each, now)),
  ]);
  return { ...grantView(granted, now), ...(warnings.length > 0 && { warnings }) };
}

export async function grant(session: Session, request: Request<"trust.grant">): Promise<GrantView> {
  const { store, caller } = session;
  const { expires, preview, ...given } = {
    ...request,
    url: keptUrl(request.url) ?? undefined,
    reason: safeText(request.reason),
  };
  permit(caller, given.scope);
  if (request.url?.includes("?"))
    throw new CustodyError("invalid-input", "url: a prefix is an origin and a path. Remove the part from ? on.");
  const until = expires === undefined ? null : futureTime(expires, store.clock());
  const rules = await store.rules();
  const [fault] = fieldsLessTrusted(given, rules.policy.trusted);
  if (fault) throw new CustodyError("invalid-input", `fields.${fault.field}: ${fault.message}.`);
  for (const each of [given.class, ...Object.values(given.fields ?? {})]) refuseMisspelling(rules, each);
  const withdrawal = withdrawalInTheWay(rules, given);
  if (preview) {
    const now = store.clock();
    return {
      ...withWarnings({ id: "preview", ...given, by: caller.actor, from: now, until }, rules, now),
      status: "preview",
    };
  }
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
      return withWarnings(granted, tx.rules, tx.now);
    },
  });
}

export async function withdraw(session: Session, request: Request<"trust.withdraw">): Promise<Withdrawn> {
  const { actor } = session.caller;
  const selector = await resolveSelector(session, request, true);
  const target = { tool: request.tool, scope: request.scope, url: selector.url };
  const reason = safeText(request.reason);
  const rules = await session.store.rules();
  const standing = rules.withdrawals.find((each) => each.until === null && sameTarget(each, target));
  const existing = rules.incidents.find(({ id, lifted }) => id === standing?.incident && !lifted);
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

/** Marks the grants whose time has run out, which already give no class. The caller appends the entry. */
export function expireGrants(tx: Transaction): number {
  const expired = tx.rules.grants.filter(({ ended, until }) => !ended && until !== null && until <= tx.now);
  for (const each of expired) tx.putRecord("grant", each.id, { ...each, ended: "expired" });
  return expired.length;
}
