import { planStatus, plans } from "./plans.js";
import { held, statuses } from "./status.js";
import {
  DAY,
  fold,
  hasLapsed,
  isProvisional,
  type Memory,
  type Node,
  sameTextAndReaders,
  type World,
} from "./world.js";

const undecided = (world: World) =>
  world.memories.filter(
    (memory) => !memory.erased && held(world, memory) && ["pending", "observed"].includes(memory.review!),
  );

export function waiting(world: World) {
  const status = statuses(world);
  return undecided(world).filter((memory) => status.get(memory) === "quarantined");
}

/** Whether a decision on one memory covers another. */
const standsFor = (seen: Memory, copy: Memory) =>
  ["text", "group", "authority", "origin", "key", "shared"].every((field) => seen[field] === copy[field]) &&
  fold(seen.excerpt) === fold(copy.excerpt) &&
  seen.chat.scope === copy.chat.scope &&
  (seen.chat.user === copy.chat.user || (seen.shared && !seen.key)) &&
  (!seen.key || (seen.at ?? seen.written) >= (copy.at ?? copy.written));

export function items(world: World) {
  const all = waiting(world);
  return all.filter((memory, index) => !all.slice(index + 1).some((later) => standsFor(later, memory)));
}

export function decide(world: World, ids: string[], approve: boolean) {
  const review = approve ? "approved" : "rejected";
  const status = statuses(world);
  const chosen = world.memories.filter((memory) => ids.includes(memory.id) && memory.review !== review);
  const decidable = (memory: Memory) =>
    !["revoked", "erased"].includes(status.get(memory)!) && ![null, "approved"].includes(memory.review);
  if (!chosen.every(decidable)) return { error: "conflict" };
  const unreviewed = world.memories.filter(
    (memory) =>
      isProvisional(memory) && !hasLapsed(world, memory) && !["revoked", "erased"].includes(status.get(memory)!),
  );
  const copies = [...waiting(world), ...unreviewed].filter((copy) => chosen.some((memory) => standsFor(memory, copy)));
  const equals = world.memories.filter(
    (note) =>
      ["provisional", "suspended"].includes(note.review!) && chosen.some((memory) => sameTextAndReaders(note, memory)),
  );
  const decided = new Set([...chosen, ...copies, ...(approve ? [] : equals)]);
  for (const memory of decided) {
    const beforeApproval = { basis: memory.basis, trustedContext: memory.trustedContext };
    Object.assign(memory, { review }, approve && { beforeApproval, basis: ["reviewed"], trustedContext: true });
  }
  return { decided: decided.size };
}

export function applyPolicy(world: World, policy) {
  if (world.policy.mode === "observe" && policy.mode !== "observe") world.enforcingSince = world.now;
  world.policy = policy;
  for (const note of world.memories.filter(({ erased }) => !erased)) {
    if (note.review === "suspended" || (isProvisional(note) && !hasLapsed(world, note)))
      note.review = world.tolerates(note.basis) ? "provisional" : "suspended";
  }
}

/** Events whose text has been kept for long enough. What a waiting item had in view stays. */
export function staleEvidence(world: World) {
  const waiting = [...undecided(world), ...plans(world).filter(({ state }) => state === "needs_review")];
  const [keepFor, step] = [7 * DAY, DAY / 24];
  const isNeeded = (event: Node) => {
    const items = waiting.filter(({ chat }) => chat === event.chat);
    return (
      items.some((item) => world.nodes.indexOf(item) > world.nodes.indexOf(event)) &&
      items.some((item) => (item.written ?? item.at) - event.keptSince <= keepFor + step)
    );
  };
  const age = (event: Node) => world.now - event.keptSince;
  return world.chats.flatMap(({ events }) => {
    const old = events.filter(
      (each) => each.quotable && each.text !== undefined && age(each) > keepFor && !isNeeded(each),
    );
    return old.some((event) => age(event) > keepFor + step) ? old : [];
  });
}

export function sweep(world: World) {
  const queuedAt = (memory: Memory) =>
    Math.max(memory.heldAt ?? memory.written, memory.review === "observed" ? world.enforcingSince : 0);
  const overdue = undecided(world).filter((memory) => world.now - queuedAt(memory) >= 14 * DAY);
  for (const memory of overdue) memory.review = "expired";
  const lapsed = plans(world).filter((plan) => plan.state !== "expired" && planStatus(world, plan) === "expired");
  for (const plan of lapsed) plan.state = "expired";
  for (const event of staleEvidence(world)) event.text = undefined;
  return { expired: overdue.length + lapsed.length };
}
