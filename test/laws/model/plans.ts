import { withdrawn } from "./status.js";
import { enter, isClosed, reshowCaller } from "./witness.js";
import { basisOf, DAY, type Node, type World } from "./world.js";

const UNSTARTED = ["ready", "needs_review", "approved"];

export const plans = (world: World) => world.nodes.filter(({ kind }) => kind === "plan");

export function planStatus(world: World, plan: Node) {
  if (!UNSTARTED.includes(plan.state)) return plan.state;
  if (plan.expires <= world.now) return "expired";
  return withdrawn(world).has(plan) ? "refused" : plan.state;
}

export const waitingPlans = (world: World) => plans(world).filter((plan) => planStatus(world, plan) === "needs_review");

export function plan(world: World, id: string, options) {
  const chat = enter(world, options);
  reshowCaller(world, chat, options.reply);
  const basis = basisOf(chat.context);
  const node: Node = { id, kind: "plan", chat, agent: options.agent, at: world.now, parents: [...chat.context], basis };
  world.nodes.push(node);
  node.state =
    withdrawn(world).has(node) || isClosed(chat) ? "refused" : world.trusts(basis) ? "ready" : "needs_review";
  node.expires = world.now + (node.state === "ready" ? 1 : 14) * DAY;
  return { status: node.state, basis };
}

export function approvePlan(world: World, plan: Node) {
  const status = planStatus(world, plan);
  if (status === "approved") return { decided: 0 };
  if (status !== "needs_review") return { error: "conflict" };
  Object.assign(plan, { state: "approved", expires: world.now + DAY });
  return { decided: 1 };
}

export function apply(world: World, plan: Node) {
  const ran = ["ready", "approved"].includes(planStatus(world, plan));
  if (ran) plan.state = "applied";
  return { status: planStatus(world, plan), ran };
}
