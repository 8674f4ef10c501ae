import { CustodyError } from "../../core/errors.js";
import { formatId } from "../../core/ids.js";
import { type Incident, type IncidentChange, inWindow, matcherFor, type Selector } from "../../core/selector.js";
import { safeText } from "../../core/text/safe-text.js";
import { isoTime, isoTimeOrNull } from "../../core/time.js";
import { parseUrl } from "../../core/urls.js";
import { describeChange, type LastChange, staleVersion } from "../../core/versions.js";
import { readOvertakenFacts } from "../../store/queries/facts.js";
import { lastNode } from "../../store/queries/lineage.js";
import { clearReach, writeReach } from "../../store/queries/revocations.js";
import type { Session } from "../../store/session.js";
import type { Transaction } from "../../store/transaction.js";
import { queueRestored } from "../conversations/learning-queue.js";
import { rootsAtAnyTime, type Walk, walk } from "../lineage/reach.js";
import { versionOf } from "./selection.js";

export interface Change {
  selector: Selector;
  reason: string;
  /** The incident to move. Without one, a new one is opened. */
  existing?: Incident;
  /** Further changes that must commit with it. They append their own entry. */
  alongside?(tx: Transaction, incident: Incident): void;
}

const lastChangeOf = ({ history }: Incident): LastChange => {
  const { change, by, at, reason } = history.at(-1) as IncidentChange;
  return { did: change, by, at: isoTime(at), reason };
};

/** Without a `version`, any will do. */
export function requireVersion(incident: Incident, version: string | undefined): void {
  if (version !== undefined && version !== versionOf(incident))
    throw staleVersion(formatId("inc", incident.id), lastChangeOf(incident));
}

export function requireStanding(incident: Incident): void {
  if (!incident.lifted) return;
  throw new CustodyError(
    "conflict",
    `${formatId("inc", incident.id)} was ${describeChange(lastChangeOf(incident))}. To withdraw its source again, open a new incident.`,
  );
}

export function requireUnchanged(tx: Transaction, incident: Incident): void {
  const current = tx.rules.incidents.find(({ id }) => id === incident.id) as Incident;
  requireStanding(current);
  requireVersion(current, versionOf(incident));
}

export function recordChange(
  tx: Transaction,
  actor: string,
  change: IncidentChange["change"],
  { selector, existing, ...given }: Change,
): Incident {
  const { tool, revision, agent, scope, since, until, strict, ids } = selector;
  const reason = safeText(given.reason);
  const history = [...(existing?.history ?? []), { change, at: tx.now, by: actor, reason, since, until, strict }];
  const incident = { id: existing?.id ?? tx.head.size, selector, lifted: change === "lifted", history };
  tx.putRecord("incident", String(incident.id), incident);
  const site = parseUrl(selector.url ?? null)?.origin;
  // An item may be a person's address, which the ledger never holds.
  const oneItem = selector.item !== undefined || undefined;
  const window = { since: isoTimeOrNull(since), until: isoTimeOrNull(until), strict };
  tx.append({
    actor,
    scope,
    type: `incident-${change}`,
    change: { incident: incident.id, reason, tool, revision, agent, site, oneItem, ids, ...window },
  });
  return incident;
}

/** Opens or moves an incident. When this resolves, nothing that it reaches can be recalled, by any process. */
export async function putInForce({ store, caller }: Session, change: Change): Promise<Walk & { incident: Incident }> {
  const { selector, existing } = change;
  const { epoch } = await store.rules();
  const through = await lastNode(store.reader);
  const walked = await walk(store.reader, selector, through, existing?.id);
  const selects = matcherFor(selector, existing?.id);
  const incident = await store.commit({
    // The walk takes in whatever this transaction sees, so no other call's uncommitted nodes may be in it.
    alone: true,
    async run(tx) {
      if (existing) requireUnchanged(tx, existing);
      if (selector.url !== undefined && tx.head.epoch !== epoch) {
        // An event that was erased since the walk matches by its origin alone.
        const roots = await rootsAtAnyTime(tx, selector, through, existing?.id);
        await walked.reach.extend(
          tx,
          roots.filter(({ id, at }) => inWindow(selector, at) && !walked.reach.nodes.has(id)),
        );
      }
      await walked.reach.catchUp(tx, (node) => selects(node, node));
      // A retried call finds its own incident.
      const twin =
        !existing &&
        tx.rules.incidents.find((each) => !each.lifted && JSON.stringify(each.selector) === JSON.stringify(selector));
      const standing = twin || recordChange(tx, caller.actor, existing ? "amended" : "opened", change);
      const overtaken = existing ? await readOvertakenFacts(tx, existing.id) : [];
      if (existing) await clearReach(tx, existing.id);
      if (!twin) await writeReach(tx, standing.id, walked.reach.nodes.keys(), walked.reach.taints);
      await queueRestored(tx, overtaken);
      change.alongside?.(tx, standing);
      return standing;
    },
  });
  return { ...walked, incident };
}
