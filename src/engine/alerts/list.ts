import type { Alert } from "../../api/alerts.js";
import type { Request } from "../../api/calls.js";
import { scopesFor } from "../../core/caller.js";
import { CustodyError } from "../../core/errors.js";
import { notFound } from "../../core/ids.js";
import { safeText } from "../../core/text/safe-text.js";
import type { Session } from "../../store/session.js";
import type { Store } from "../../store/store.js";
import type { Cause } from "./cause.js";
import { findCauses } from "./causes.js";
import { checkAlerts, samplesOf } from "./check.js";
import { DISMISSAL, type Dismissal, isDismissed, readDismissals } from "./dismissals.js";

async function openCauses(store: Store, scopes: readonly string[] | undefined): Promise<Cause[]> {
  const { causes } = await findCauses(store, scopes, samplesOf(store));
  const dismissals = await readDismissals(store.reader);
  return causes.filter((cause) => !cause.isOver && !isDismissed(cause, scopes, dismissals, store.clock()));
}

/** Found at this moment, so it is right even where nothing has been watching the store. */
export async function listAlerts({ store, caller }: Session, { scope }: Request<"alerts.list">): Promise<Alert[]> {
  return (await openCauses(store, scopesFor(caller, scope))).map(({ alert }) => alert);
}

export async function dismissAlert(
  { store, caller }: Session,
  { id, version, reason }: Request<"alerts.dismiss">,
): Promise<Alert> {
  const { actor, scopes } = caller;
  // Records a jump, which would otherwise be found anew, and so be news again, each day.
  await checkAlerts(store);
  const cause = (await openCauses(store, scopes)).find(({ alert }) => alert.id === id);
  if (!cause) throw notFound(id, "It may have closed. List the open alerts to see their ids.");
  const { alert, parts } = cause;
  if (version !== undefined && version !== alert.version)
    throw new CustodyError("conflict", `${id} has changed since you read it: ${alert.summary} Read it again first.`);
  await store.commit({
    run(tx) {
      const dismissal: Dismissal = { alert: id, scopes, parts, at: tx.now };
      tx.putRecord(DISMISSAL, JSON.stringify([id, scopes]), dismissal);
      const change = { alert: id, kind: alert.kind, count: alert.count, reason: safeText(reason) };
      tx.append({ actor, scope: scopes?.length === 1 ? scopes[0] : undefined, type: "alert-dismissed", change });
    },
  });
  return alert;
}
