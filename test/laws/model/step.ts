import { remember } from "./gate.js";
import { amend, erase, lift, report, revoke, unresolved } from "./incidents.js";
import { recall, search } from "./recall.js";
import { grant, withdraw } from "./sources.js";
import { statuses } from "./status.js";
import { applyPolicy, decide, sweep, waiting } from "./upkeep.js";
import { witness } from "./witness.js";
import { DAY, type World } from "./world.js";

/** One call as plain data. Whatever it creates is known by its `label`. */
export interface Command {
  do: string;
  label: string;
  /** Which of the two handles on the store makes the call. */
  handle: number;
  chat?: any;
  input?: any;
  [detail: string]: any;
}

const incidentOf = (world: World, command: Command) => world.incidents.find(({ id }) => id === command.incident)!;

const STEPS: Record<string, (world: World, command: Command) => any> = {
  witness: (world, { label, chat, input }) => witness(world, label, chat, input),
  remember: (world, { label, chat, input }) => remember(world, label, chat, input),
  recall: (world, { chat, word, input }) => recall(world, chat, word, input),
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
  sweep: (world, { days }) => {
    world.now += days * DAY;
    sweep(world);
  },
  reopen: () => {},
};

export function step(world: World, command: Command) {
  world.now += 60_000;
  return STEPS[command.do](world, command);
}

/** Whether a command makes sense here. Shrinking a trace takes away what later commands name. */
export function applies(world: World, command: Command) {
  const { input } = command;
  if (command.incident) {
    const incident = incidentOf(world, command);
    const { since, until } = { ...incident, ...input };
    return Boolean(incident) && !incident.lifted && (since ?? -Infinity) < (until ?? Infinity);
  }
  if (input?.ids) return input.ids.every((id) => waiting(world).some((memory) => memory.id === id));
  return !Array.isArray(input?.id) || input.id.every((id) => world.node(id));
}

/** Every stored record, as an operator should see it. */
export function snapshot(world: World) {
  const status = statuses(world);
  const records = world.memories.map((memory) => ({
    id: memory.id,
    status: status.get(memory),
    scope: memory.chat.scope,
    ...(!memory.erased && {
      content: memory.text,
      basis: memory.basis,
      origin: memory.origin,
      authority: memory.authority,
      review: memory.review,
      user: memory.chat.user ?? null,
    }),
  }));
  const standing = world.incidents.filter((incident) => !incident.lifted).length;
  return { records, waiting: waiting(world).length, unresolved: unresolved(world), standing };
}
