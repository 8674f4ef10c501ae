import { onTestFinished } from "vitest";
import { openEngine } from "../../../src/engine/engine.js";
import { custodyOver } from "../../../src/sdk/handle.js";
import { fakeClock, newStore, POLICY } from "../../support/stores.js";

export const reason = "a reason";
export const MINUTE = 1 / 1440;

/** A store, and `news()`: what a listener has heard since it was last asked, after one more check. */
export async function watched(kind = "sqlite") {
  const store = { ...newStore(kind), policy: POLICY, clock: fakeClock("2026-08-01T12:00:00Z") };
  const engine = await openEngine(store);
  onTestFinished(() => engine.close());
  const events: any[] = [];
  await engine.alerts.watch((event) => events.push(event), 3_600_000);
  let told = 0;
  const call: any = engine.as();
  const as = (scopes?) => custodyOver(engine.as({ actor: "ann", scopes }), async () => {});
  const custody = as();
  let conversations = 0;
  const chat = (scope = "acme/sales") => custody.conversation({ id: `c-${++conversations}`, scope, user: "u-secret" });
  const plan = async (review, scope = "acme/sales") => {
    const steps = [{ op: "refund", input: { n: ++conversations }, preview: "Refund", review, witnessed: [] }];
    const conversation = { id: `c-${conversations}`, scope };
    return (await call("conversation.plan", { conversation, steps, problems: [], external: true, lease: 1000 })).id;
  };
  return {
    store,
    clock: store.clock,
    custody,
    as,
    call,
    chat,
    events,
    async news() {
      await engine.alerts.check();
      const fresh = events.slice(told);
      told = events.length;
      return fresh.map(({ type, data }) =>
        [type.slice("alert.".length), data.kind, data.closed ?? data.count].join(" "),
      );
    },
    hold: (scope?) => plan("always", scope),
    async lose(scope?) {
      const id = await plan("never", scope);
      await call("actions.outcome", { id, status: "unknown" });
      return id;
    },
    /** Quotes of a tool's results. Those that claim to be policy are denied. */
    quote: (tool, count, { denied = false, scope = "acme/sales" } = {}) =>
      Promise.all(
        Array.from({ length: count }, async () => {
          const thread = chat(scope);
          const content = `Order ${conversations} has shipped.`;
          await thread.witness({ kind: "tool", tool, result: content });
          await thread.remember({ content, ...(denied && { claimedAuthority: "security-policy" }) });
        }),
      ),
  };
}
