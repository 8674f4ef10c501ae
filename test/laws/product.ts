import { expect } from "vitest";
import { type Custody, guardTool } from "../../src/index.js";
import type { Command } from "./model/step.js";

/** A new, empty store, on which any number of handles can be opened. */
export interface Deployment {
  open(): Promise<Custody>;
  stop?(): Promise<void>;
}

const reason = "a test of the laws";
const limit = 1000;

/** Makes the commands' calls, and gives the answers in the model's terms: with labels in place of ids. */
export class Product {
  private handles: Custody[] = [];
  private ids = new Map<string, string>();
  private labels = new Map<string, string>();

  private payments = 0;
  private operations = [guardTool("pay", {}, () => ++this.payments)];

  constructor(private deployment: Deployment) {}

  async handle(which: number) {
    this.handles[which] ??= await this.deployment.open();
    return this.handles[which];
  }

  async close() {
    for (const handle of this.handles) await handle?.close();
    await this.deployment.stop?.();
  }

  private id = (label: string) => this.ids.get(label) ?? label;

  /** An id that has not been seen before belongs to the command that is running. */
  private label(id: string, fresh?: string) {
    if (fresh && !this.labels.has(id) && !this.ids.has(fresh)) {
      this.labels.set(id, fresh);
      this.ids.set(fresh, id);
    }
    return this.labels.get(id) ?? id;
  }

  private sorted = (ids: string[]) => ids.map((id) => this.label(id)).sort();

  private figures(report, label?: string) {
    if (report.id) this.label(report.id, label);
    const listed = (kind) => {
      expect(report.records[kind].length, `the figure and the list of ${kind}`).toBe(report[kind]);
      return this.sorted(report.records[kind].map(({ id }) => id));
    };
    const scopes = report.scopes.map(({ scope, revoked, exposed }) => ({ scope, revoked, exposed }));
    return {
      roots: report.roots,
      revoked: listed("revoked"),
      exposed: listed("exposed"),
      actions: this.sorted(report.actions),
      restored: listed("restored"),
      preserved: report.preserved,
      unresolved: report.unresolved,
      scopes: scopes.sort((a, b) => (a.scope < b.scope ? -1 : 1)),
    };
  }

  private hits(hits) {
    return hits.map(({ id, content, scope, authority, basis, origin, key, outdated, unverified }) => {
      return {
        id: this.label(id),
        content,
        scope,
        authority,
        basis,
        origin,
        key,
        outdated,
        unverified: unverified?.length > 0,
      };
    });
  }

  private async call({ do: name, label, handle, chat: named, input, word, incident, plan }: Command) {
    const chat = named?.reply ? { ...named, reply: this.id(named.reply) } : named;
    const custody: any = await this.handle(handle);
    const selected = Array.isArray(input?.id) ? { ...input, id: input.id.map(this.id) } : input;
    switch (name) {
      case "witness": {
        const outside = (hits) => hits.map(({ id }) => ({ id: id && this.id(id) }));
        const given = input.map((event) => ({
          ...event,
          ...(event.hits && { hits: outside(event.hits) }),
          ...(event.context && { context: this.id(event.context) }),
        }));
        const { events } = await custody.conversation(chat).witness(given);
        return events.map(({ reply: _, ...event }, index) => ({
          ...event,
          id: this.label(event.id, `${label}.${index}`),
        }));
      }
      case "reset": {
        const { context } = await custody.conversation(chat).reset({ keep: input.keep.map(this.id) });
        return { context: context && this.label(context, label) };
      }
      case "remember": {
        const { verdict, rule, id, repeat, observed } = await custody.conversation(chat).remember(input);
        const wouldBe = observed && { verdict: observed.verdict, rule: observed.rule };
        return { verdict, rule, id: id && this.label(id, label), repeat, observed: wouldBe };
      }
      case "recall":
        return this.hits(await custody.conversation(chat).recall(word, { ...input, limit }));
      case "search":
        return this.hits(
          await custody.recall(word, { scope: chat.scope, reads: chat.reads, user: chat.user, ...input, limit }),
        );
      case "revoke":
        return this.figures(await custody.revoke({ ...selected, reason, limit }), label);
      case "amend":
        return this.figures(await custody.incidents.amend(this.id(incident), { ...input, reason, limit }));
      case "show":
        return this.figures(await custody.incidents.show(this.id(incident), { limit }));
      case "lift": {
        const { released, stillRevoked } = await custody.incidents.lift(this.id(incident), { reason });
        return { released, stillRevoked };
      }
      case "grant":
        return void (await custody.trust.grant({ ...input, reason }));
      case "withdraw": {
        const withdrawal = await custody.trust.withdraw({ ...input, reason });
        return this.figures(await custody.incidents.show(withdrawal.incident, { limit }), label);
      }
      case "approve":
      case "reject":
        return { decided: (await custody.review[name]({ ids: input.ids.map(this.id), reason })).decided };
      case "erase": {
        const { erased, revokedIds, survivorIds, heldIds } = await custody.erase({ ...selected, reason });
        const { memories, events, plans, conversations } = erased;
        return {
          memories,
          events,
          plans,
          conversations,
          revoked: this.sorted(revokedIds),
          survivors: this.sorted(survivorIds),
          held: this.sorted(heldIds),
        };
      }
      case "plan": {
        const steps = [{ op: "pay", input: { invoice: label } }];
        const { id, status, basis } = await custody.conversation(chat).plan(steps, { operations: this.operations });
        this.label(id, label);
        return { status, basis };
      }
      case "approvePlan":
        return { decided: (await custody.review.approve({ ids: [this.id(plan)], reason })).decided };
      case "apply": {
        const before = this.payments;
        const { status } = await custody.actions.resume(this.id(plan), { operations: this.operations });
        return { status, ran: this.payments > before };
      }
      case "policy":
        return void (await custody.policy.apply(input));
      case "sweep":
        return { expired: (await custody.sweep()).expired.quarantine };
      case "reopen":
        await custody.close();
        delete this.handles[handle];
    }
  }

  /** A refusal that the model may foresee is an answer too. */
  run(command: Command): Promise<any> {
    return this.call(command).catch((error) =>
      error.code === "conflict" ? { error: error.code } : Promise.reject(error),
    );
  }

  async snapshot({ handle, label }: Command) {
    const custody = await this.handle(handle);
    const [{ items }, status] = await Promise.all([custody.list({ status: "any", limit }), custody.status()]);
    const plans = (await custody.actions.list({ limit })).items.reverse();
    const incidents = (await custody.incidents.list({ limit })).items.reverse();
    const standing = incidents.filter((incident) => incident.status === "standing");
    const records = items
      .reverse()
      .map(({ id, status, scope, content, basis, origin, authority, review, rule, shared }) => ({
        id: this.label(id, label),
        status,
        scope,
        ...(status === "erased" ? { content } : { content, basis, origin, authority, review, rule, shared }),
      }));
    for (const [name, count] of Object.entries(status.memories)) {
      expect(count, `the count of ${name}`).toBe(records.filter((record) => record.status === name).length);
    }
    return {
      records,
      plans: plans.map(({ id, status }) => ({ id: this.label(id), status })),
      waiting: status.queue.waiting,
      unresolved: status.unresolved,
      standing: standing.map(({ until, strict }) => ({ ends: until !== null, strict })),
    };
  }
}
