import { statuses } from "./status.js";
import { DAY, type World } from "./world.js";

export function waiting(world: World) {
  const status = statuses(world);
  return world.memories.filter((memory) => status.get(memory) === "quarantined" && memory.review === "pending");
}

export function decide(world: World, ids: string[], approve: boolean) {
  const chosen = waiting(world).filter((memory) => ids.includes(memory.id));
  for (const memory of chosen) {
    Object.assign(memory, approve ? { review: "approved", basis: ["reviewed"], trustedContext: true } : { review: "rejected" });
  }
  return { decided: chosen.length };
}

export function applyPolicy(world: World, policy) {
  world.policy = policy;
  if (policy.mode === "observe") return;
  for (const memory of world.memories.filter(({ review }) => review === "observed")) {
    Object.assign(memory, { review: "pending", heldSince: world.now });
  }
}

export function sweep(world: World) {
  const pending = () => world.memories.filter((memory) => memory.review === "pending" && !memory.erased);
  for (const memory of pending()) if (world.now - memory.heldSince >= 14 * DAY) memory.review = "expired";
  for (const chat of world.chats) {
    if (world.now - chat.lastWrite < 7 * DAY || pending().some((memory) => memory.chat === chat)) continue;
    for (const event of chat.events) event.text = undefined;
  }
}
