import type { Request } from "../../api/calls.js";
import type { ChangedTool } from "../../api/trust.js";
import { permit } from "../../core/caller.js";
import { within } from "../../core/scope.js";
import type { Grant, Pin } from "../../core/sources.js";
import { pinId } from "../../store/queries/rules.js";
import type { Session } from "../../store/session.js";
import type { Transaction } from "../../store/transaction.js";

export const changedTools = (pins: readonly Pin[]): ChangedTool[] =>
  pins
    .filter((pin) => pin.revision !== pin.latest)
    .map(({ tool, scope, revision, latest }) => ({ tool, scope, pinned: revision, latest }));

export function pinTools({ store, caller }: Session, { scope, tools }: Request<"trust.pin">): Promise<ChangedTool[]> {
  permit(caller, scope);
  return store.commit({
    run(tx) {
      const stored = (tool: string): Pin | undefined => tx.rules.pins.get(pinId(scope, tool));
      const pins = tools.map(({ tool, revision }) => ({
        tool,
        scope,
        revision: stored(tool)?.revision ?? revision,
        latest: revision,
      }));
      const news = pins.filter(({ tool, latest }) => stored(tool)?.latest !== latest);
      for (const pin of news) tx.putRecord("pin", pinId(scope, pin.tool), pin);
      if (news.length > 0) tx.append({ actor: caller.actor, scope, type: "tools-pinned", change: { tools: news } });
      return changedTools(pins);
    },
  });
}

/** Granting a tool again accepts the definition that it has now, or the one that the grant names. */
export function repin(tx: Transaction, grant: Grant): void {
  for (const [id, pin] of tx.rules.pins) {
    if (pin.tool === grant.tool && within(grant.scope, pin.scope))
      tx.putRecord("pin", id, { ...pin, revision: grant.revision ?? pin.latest });
  }
}
