import type { Request } from "../../api/calls.js";
import type { PolicyApplied, PolicyView } from "../../api/trust.js";
import { bearsOn, permit } from "../../core/caller.js";
import { CustodyError } from "../../core/errors.js";
import { formatId } from "../../core/ids.js";
import { type Policy, parsePolicy } from "../../core/policy.js";
import { keptUrl } from "../../core/urls.js";
import { sha256 } from "../../ledger/digests.js";
import { readRecord } from "../../store/queries/records.js";
import type { Session } from "../../store/session.js";
import type { Transaction } from "../../store/transaction.js";
import { putInForce } from "../incidents/changes.js";
import { recordSuspension, suspensionCounts, suspensionUnder } from "./suspension.js";

export const ENFORCING_SINCE = "enforcing-since";

/** The caller appends the entry. */
export function putPolicy(tx: Transaction, { document, digest }: Policy): void {
  const observing = document.mode === "observe" ? 1 : 0;
  if (tx.head.observing > observing) tx.putSetting(ENFORCING_SINCE, tx.now);
  tx.head.observing = observing;
  tx.putRecord("policy", "current", document);
  tx.putRecord("policy-version", digest, document);
}

/** Opens an incident for each rule that says `withdrawn` and has none yet. One that a person lifted stays lifted. */
export async function openWithdrawnRules(session: Session): Promise<string[]> {
  const { store } = session;
  const opened: string[] = [];
  for (const { tool, url, scope, revision, withdrawn } of (await store.rules()).policy.document.sources) {
    if (withdrawn === undefined) continue;
    const since = withdrawn === "always" ? null : Date.parse(withdrawn);
    const selector = { tool, revision, url: keptUrl(url) ?? undefined, scope, since, until: null, strict: false };
    const id = sha256(JSON.stringify(selector));
    if (await readRecord(store.reader, "withdrawn-rule", id)) continue;
    let first = false;
    const { incident } = await putInForce(session, {
      selector,
      reason: `The policy withdraws ${tool}.`,
      alongside(tx, standing) {
        first = !tx.rules.incidents.includes(standing);
        tx.putRecord("withdrawn-rule", id, { incident: standing.id });
        tx.append({
          actor: session.caller.actor,
          scope,
          type: "rule-withdrawn",
          change: { tool, incident: standing.id },
        });
      },
    });
    if (first) opened.push(formatId("inc", incident.id));
  }
  return opened;
}

/** `deliberate` is false for a writer that merely starts with this policy, which may be a stale replica. */
export async function installPolicy(session: Session, policy: Policy, deliberate: boolean): Promise<PolicyApplied> {
  const { store, caller } = session;
  const change =
    (await store.rules()).policy.digest !== policy.digest &&
    (await store.commit({
      async run(tx) {
        if (tx.rules.policy.digest === policy.digest) return false;
        if (!deliberate && (await readRecord(tx, "policy-version", policy.digest))) {
          const fix = "Deploy the current policy, or run `custody policy apply` to go back to this one on purpose.";
          throw new CustodyError(
            "stale-policy",
            `The store has already replaced this policy (${policy.digest.slice(0, 12)}). ${fix}`,
          );
        }
        const suspension = await suspensionUnder(tx, policy);
        putPolicy(tx, policy);
        tx.append({
          actor: caller.actor,
          type: "policy",
          change: { policy: policy.digest, mode: policy.document.mode },
        });
        await recordSuspension(tx, caller.actor, suspension);
        return suspensionCounts(suspension);
      },
    }));
  return {
    digest: policy.digest,
    policy: policy.document,
    changed: change !== false,
    ...change,
    incidents: await openWithdrawnRules(session),
  };
}

export function applyPolicy(session: Session, request: Request<"policy.apply">): Promise<PolicyApplied> {
  permit(session.caller, undefined);
  return installPolicy(session, parsePolicy(request.policy), true);
}

export async function currentPolicy({ store, caller }: Session): Promise<PolicyView> {
  const { digest, document } = (await store.rules()).policy;
  return {
    digest,
    policy: structuredClone({
      ...document,
      sources: document.sources.filter(({ scope }) => bearsOn(caller.scopes, scope)),
    }),
  };
}
