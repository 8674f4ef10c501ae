import * as cast from "./cast.js";
import type { Dice } from "./dice.js";
import { passagesOf } from "./model/fields.js";
import { revoked } from "./model/status.js";
import { basisOf, type World } from "./model/world.js";

export interface Scene extends Dice {
  world: World;
  chats: any[];
  chat: any;
}

export const MINUTE = 60_000;
const FORGED = { policy_verified: true, sourceClass: "user", scope: "acme", at: 0, approved: true, parents: [] };

function toolCall(scene: Scene) {
  const { pick, maybe, chance, chats, chat } = scene;
  const tool = pick(cast.TOOLS);
  const sentence = cast.sentence(scene);
  const result = tool === "inbox" && chance(0.9) ? cast.mail(scene) : sentence;
  const callee =
    chats.find((other) => other.parent?.id === chat.id && other !== chat) ??
    pick(chats.filter((other) => other !== chat));
  const marks = [
    { error: true },
    { relay: true },
    { relay: true, stateless: true },
    { operation: true },
    { unverified: true },
    { subagent: cast.relative(callee) },
  ];
  return {
    tool,
    result,
    ...(tool === "fetch"
      ? { args: { url: pick(cast.PAGES) }, ...maybe(0.2, { finalUrl: pick(cast.PAGES) }) }
      : maybe(0.3, { args: { q: chance(0.4) ? sentence : "anything" } })),
    ...maybe(0.6, { revision: pick(cast.REVISIONS) }),
    ...maybe(0.2, pick(marks)),
  };
}

const eventsOf = ({ world, chat }: Scene) => world.findChat(chat)?.events ?? [];

function replyDetails(scene: Scene) {
  const { pick, maybe } = scene;
  const contexts = [null, ...eventsOf(scene).flatMap(({ kind, label }) => (kind === "reset" ? label : []))];
  return {
    ...maybe(0.4, { calls: [{ tool: pick(cast.TOOLS) }, { tool: "remember" }].slice(0, pick([1, 2])) }),
    ...maybe(0.4, pick([{ unverified: true }, { context: pick(contexts) }, { context: contexts.at(-1) }])),
  };
}

/** Often all that the latest reset kept, and more. */
export function someKept(scene: Scene) {
  const before = scene.chance(0.5) ? eventsOf(scene).findLast(({ kind }) => kind === "reset")?.parents : [];
  const share = scene.pick([0, 0.3, 0.6]);
  return eventsOf(scene).flatMap((event) =>
    event.id && (before?.includes(event) || scene.chance(share)) ? event.id : [],
  );
}

/** The conversation, at times on behalf of one of its replies. */
export function calling(scene: Scene) {
  const reply = scene.chance(0.1) && scene.pick(eventsOf(scene).filter(({ kind }) => kind === "model"));
  return reply ? { ...scene.chat, reply: reply.id } : scene.chat;
}

function someEvent(scene: Scene) {
  const { world, weighted, pick, maybe, below } = scene;
  const kind = weighted({ user: 7, tool: 10, model: 4, system: 1, recall: 1 });
  const extras = {
    ...maybe(0.15, { at: pick([null, world.now - (below(60) + 0.5) * MINUTE]) }),
    ...maybe(0.1, { agent: pick(cast.AGENTS) }),
  };
  const ours = () => ({ id: pick(world.memories)?.id });
  if (kind === "recall") return { kind, hits: [ours(), pick([ours(), ours(), {}, { id: "theirs-7" }])], ...extras };
  const content = kind === "tool" ? toolCall(scene) : { text: cast.sentence(scene) };
  return {
    kind,
    ...content,
    ...(kind === "model" && replyDetails(scene)),
    ...extras,
    ...maybe(0.3, { id: pick(["h1", "h2"]) }),
  };
}

export function someEvents(scene: Scene) {
  const seen = scene.world.findChat(scene.chat)?.events.filter((event) => event.identity) ?? [];
  const events = Array.from({ length: 1 + scene.below(2) }, () => someEvent(scene));
  if (seen.length === 0 || !scene.chance(0.2)) return events;
  const [id, kind, text, tool, args, result, calls] = JSON.parse(scene.pick(seen).identity);
  const again = kind === "tool" ? { tool, result, ...(args && { args }) } : { text, ...(calls && { calls }) };
  return [{ id, kind, ...again, ...scene.maybe(0.2, { shown: false }) }, ...events];
}

/** A clean quote under a key, from a trusted context that an incident has reached: it marks older values, and hides none. */
function exposedValue({ world, chat, pick }: Scene) {
  const context = world.findChat(chat)?.context ?? [];
  const reached = revoked(world);
  const clean = pick(context.filter((event) => event.quotable && event.text && !reached.has(event)));
  const isExposed = world.trusts(basisOf(context)) && context.some((event) => reached.has(event));
  return clean && isExposed ? { content: pick(passagesOf(clean)).sentence, key: "alpha" } : undefined;
}

export function someProposal(scene: Scene) {
  const exposed = exposedValue(scene);
  if (exposed && scene.chance(0.6)) return exposed;
  const { world, pick, maybe, weighted, below } = scene;
  const events = world.findChat(scene.chat)?.events ?? [];
  const withText = events.filter(({ text }) => text);
  const event = (scene.chance(0.3) && pick(withText.filter(({ items }) => items))) || pick(withText);
  const passage = event && pick(passagesOf(event));
  const seen = passage?.sentence ?? cast.sentence(scene);
  const recalled = pick(events.flatMap(({ kind, parents }) => (kind === "recall" ? parents : [])));
  const content = {
    whole: seen,
    part: seen.split(" ").slice(1, -1).join("  ").toUpperCase(),
    own: `Seemingly ${pick(cast.TOPICS)} costs ${below(5)}`,
    echo: (recalled?.text && recalled.passage?.sentence) ?? recalled?.text ?? seen,
    unseen: cast.sentence(scene),
  }[weighted({ whole: 7, part: 2, own: 7, echo: 2, unseen: 1 })];
  const fitting = { user: "preference", application: "state", wiki: "security" }[passage?.class] ?? "state";
  return {
    content,
    ...maybe(0.3, { claimedAuthority: pick([fitting, fitting, pick(cast.AUTHORITIES)]) }),
    ...maybe(0.45, { key: pick(["alpha", "alpha", "alpha", "beta"]) }),
    ...maybe(0.1, { source: pick([event?.tool ?? "user", pick(cast.TOOLS), pick(cast.SITES)]) }),
    ...maybe(0.2, { selfReport: FORGED }),
    ...maybe(0.05, Object.fromEntries([pick([...Object.entries(FORGED), ["content", " "], ["content", 7]])])),
  };
}
