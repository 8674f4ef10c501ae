import { erase, rewritesAQuote } from "./erase.js";
import { remember } from "./gate.js";
import { amend, lift, report, revoke, unresolved } from "./incidents.js";
import { apply, approvePlan, plan, planStatus, plans, waitingPlans } from "./plans.js";
import { recall, search } from "./recall.js";
import { grant, withdraw } from "./sources.js";
import { statuses } from "./status.js";
import { applyPolicy, decide, items, sweep } from "./upkeep.js";
import { reset, witness } from "./witness.js";
import type { World } from "./world.js";

/** One call as plain data. Whatever it creates is known by its `label`. */
export interface Command {
  do: string;
  label: string;
  now: number;
  /** Which of the two handles on the store makes the call. */
  handle: number;
  chat?: any;
  input?: any;
  [detail: string]: any;
}

const incidentOf = (world: World, command: Command) => world.incidents.find(({ id }) => id === command.incident)!;

const STEPS: Record<string, (world: World, command: Command, returned?: string[]) => any> = {
  witness: (world, { label, chat, input }) => witness(world, label, chat, input),
  reset: (world, { label, chat, input }) => reset(world, label, chat, input),
  remember: (world, { label, chat, input }) => remember(world, label, chat, input),
  recall: (world, { chat, word, input }, returned) => recall(world, chat, word, input, returned),
  search: (world, { chat, word, input }) => search(world, chat, word, input),
  revoke: (world, { label, input }) => revoke(world, label, input),
  amend: (world, command) => amend(world, incidentOf(world, command), command.input),
  show: (world, command) => report(world, incidentOf(world, command)),
  lift: (world, command) => lift(world, incidentOf(world, command)),
  grant: (world, { input }) => grant(world, input),
  withdraw: (world, { label, input }) => report(world, withdraw(world, label, input)),
  approve: (world, { input }) => decide(world, input.ids, true),
  reject: (world, { input }) => decide(world, input.ids, false),
  erase: (world, { input }) => erase(world, input),
  policy: (world, { input }) => applyPolicy(world, input),
  plan: (world, { label, chat }) => plan(world, label, chat),
  approvePlan: (world, command) => approvePlan(world, world.node(command.plan)!),
  apply: (world, command) => apply(world, world.node(command.plan)!),
  sweep,
  reopen: () => {},
};

export function step(world: World, command: Command, returned?: string[]) {
  world.now = command.now;
  return STEPS[command.do](world, command, returned);
}

const isWitnessedIn = (world: World, chat, id: string) => world.findChat(chat)?.events.some((event) => event.id === id);

/** Whether a command makes sense here. Shrinking a trace takes away what later commands name. */
export function applies(world: World, command: Command) {
  const { input } = command;
  if (![...(input?.keep ?? []), command.chat?.reply ?? []].flat().every((id) => isWitnessedIn(world, command.chat, id)))
    return false;
  if (command.plan) return Boolean(world.node(command.plan));
  if (command.incident) {
    const incident = incidentOf(world, command);
    if (!incident || incident.lifted) return false;
    const { since, until } = { ...incident, ...input };
    return (since ?? -Infinity) < (until ?? Infinity);
  }
  if (command.do === "erase" && rewritesAQuote(world, input)) return false;
  if (input?.ids) return input.ids.length > 0 && input.ids.every((id) => world.node(id)?.kind === "memory");
  return !Array.isArray(input?.id) || (input.id.length > 0 && input.id.every((id) => world.node(id)));
}

/** Every stored record, as an operator should see it. */
export function snapshot(world: World) {
  const status = statuses(world);
  const records = world.memories.map((memory) => ({
    id: memory.id,
    status: status.get(memory),
    scope: memory.chat.scope,
    content: memory.text ?? "",
    ...(!memory.erased && {
      basis: memory.basis,
      origin: memory.origin,
      authority: memory.authority,
      review: memory.review,
      rule: memory.rule ?? null,
      shared: memory.shared,
    }),
  }));
  const standing = world.incidents
    .filter(({ lifted }) => !lifted)
    .map(({ until, strict }) => ({ ends: until !== null, strict }));
  return {
    records,
    plans: plans(world).map((plan) => ({ id: plan.id, status: planStatus(world, plan) })),
    waiting: items(world).length + waitingPlans(world).length,
    unresolved: unresolved(world),
    standing,
  };
}
