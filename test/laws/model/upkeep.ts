import { planStatus, plans } from "./plans.js";
import { held, statuses } from "./status.js";
import { DAY, type Memory, type Node, type World } from "./world.js";

const undecided = (world: World) =>
  world.memories.filter(
    (memory) => !memory.erased && held(world, memory) && ["pending", "observed"].includes(memory.review!),
  );

export function waiting(world: World) {
  const status = statuses(world);
  return undecided(world).filter((memory) => status.get(memory) === "quarantined");
}

export function decide(world: World, ids: string[], approve: boolean) {
  const review = approve ? "approved" : "rejected";
  const status = statuses(world);
  const chosen = world.memories.filter((memory) => ids.includes(memory.id) && memory.review !== review);
  const decidable = (memory: Memory) =>
    !["revoked", "erased"].includes(status.get(memory)!) && ![null, "approved"].includes(memory.review);
  if (!chosen.every(decidable)) return { error: "conflict" };
  for (const memory of chosen) {
    const beforeApproval = { basis: memory.basis, trustedContext: memory.trustedContext };
    Object.assign(memory, { review }, approve && { beforeApproval, basis: ["reviewed"], trustedContext: true });
  }
  return { decided: chosen.length };
}

export function applyPolicy(world: World, policy) {
  if (world.policy.mode === "observe" && policy.mode !== "observe") world.enforcingSince = world.now;
  world.policy = policy;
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
