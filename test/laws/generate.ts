import * as cast from "./cast.js";
import { dice } from "./dice.js";
import { plans } from "./model/plans.js";
import { applies, type Command, step } from "./model/step.js";
import { staleEvidence, sweep, waiting } from "./model/upkeep.js";
import { DAY, World } from "./model/world.js";
import { calling, MINUTE, type Scene, someEvents, someKept, someProposal } from "./talk.js";

export interface Trace {
  policy: any;
  commands: Command[];
}

/** How often each command comes up. */
export const MIX = {
  witness: 24,
  remember: 36,
  recall: 12,
  reset: 6,
  search: 2,
  revoke: 4,
  amend: 3,
  show: 1,
  lift: 3,
  grant: 2,
  withdraw: 1,
  approve: 3,
  reject: 1,
  erase: 1,
  plan: 2,
  approvePlan: 1,
  apply: 2,
  policy: 1,
  sweep: 2,
  reopen: 1,
};

/** Often the very time of an event, since that is where a window's edges matter. */
const someTime = ({ world, pick }: Scene) => pick(world.nodes)?.at ?? world.now;
const someIds = ({ pick }: Scene, nodes) => [...new Set([pick<any>(nodes)?.id, pick<any>(nodes)?.id])].filter(Boolean);
const standing = ({ world, pick }: Scene) => pick(world.incidents.filter(({ lifted }) => !lifted))?.id ?? "none";

function someWindow(scene: Scene) {
  const [since, until] = [someTime(scene), someTime(scene)].sort((a, b) => a - b);
  return { ...scene.maybe(0.5, { since }), ...scene.maybe(since < until ? 0.4 : 0, { until }) };
}

function someSelector(scene: Scene) {
  const { world, pick, maybe } = scene;
  const tool = pick(world.nodes.filter((node) => node.tool))?.tool ?? "crm";
  const selectors = [
    { tool },
    { tool },
    { tool: "inbox", item: pick(cast.SENDERS) },
    { tool, revision: pick(cast.REVISIONS) },
    { revision: pick(cast.REVISIONS) },
    { url: pick(cast.SITES) },
    { agent: pick(cast.AGENTS) },
    { conversation: scene.chat.id },
    { id: someIds(scene, world.nodes) },
    { id: someIds(scene, world.memories) },
    // The latest value of a key, which may be hiding an older one.
    { id: someIds(scene, world.memories.filter(({ key, trustedContext }) => key && trustedContext).slice(-1)) },
  ];
  const ofSeveral = world.memories.some(({ quoted }) => new Set(quoted?.items).size > 1);
  if (ofSeveral && scene.chance(0.4)) return { tool: "inbox", item: pick(cast.SENDERS) };
  return { ...pick(selectors), ...maybe(0.25, { scope: pick(cast.SCOPES) }) };
}

function someSource({ world, pick, maybe, chance }: Scene) {
  const { tool, scope, url } = (chance(0.5) && pick(world.trust)) || {};
  if (tool) return { tool, scope: chance(0.7) ? scope : pick([`${scope}/uk`, "acme"]), ...(url && { url }) };
  const source = { tool: pick(cast.TOOLS), scope: pick(cast.SCOPES) };
  return { ...source, ...maybe(source.tool === "fetch" ? 0.6 : 0, { url: pick(cast.SITES) }) };
}

const searching = ({ chat, pick, maybe }: Scene) => ({
  chat,
  word: pick(cast.TOPICS),
  input: maybe(0.2, { quotesOnlyElsewhere: true }),
});

const reviewing = (scene: Scene) => ({
  input: {
    ids: someIds(
      scene,
      scene.chance(0.75) ? waiting(scene.world) : scene.world.memories.filter(({ review }) => review),
    ),
  },
});

const recentPlan = ({ world, pick }: Scene) => ({ plan: pick(plans(world).slice(-3))?.id ?? "none" });

const MAKERS: Record<string, (scene: Scene) => object> = {
  reset: (scene) => ({ chat: scene.chat, input: { keep: someKept(scene) } }),
  witness: (scene) => ({ chat: calling(scene), input: someEvents(scene) }),
  remember: (scene) => ({ chat: calling(scene), input: someProposal(scene) }),
  recall: searching,
  search: searching,
  revoke: (scene) => ({
    input: {
      ...someSelector(scene),
      ...someWindow(scene),
      ...scene.maybe(0.3, { strict: true }),
      ...scene.maybe(0.25, { preview: true }),
    },
  }),
  amend: (scene) => ({
    incident: standing(scene),
    input: {
      ...scene.maybe(0.4, { since: null }),
      ...scene.maybe(0.3, { until: null }),
      ...someWindow(scene),
      ...scene.maybe(0.3, { strict: scene.chance(0.5) }),
      ...scene.maybe(0.2, { preview: true }),
    },
  }),
  show: (scene) => ({ incident: standing(scene) }),
  lift: (scene) => ({ incident: standing(scene) }),
  grant: (scene) => ({
    input: {
      ...someSource(scene),
      class: scene.pick(cast.CLASSES),
      ...scene.maybe(0.2, { revision: scene.pick(cast.REVISIONS) }),
      ...scene.maybe(0.2, { writes: true }),
      ...scene.maybe(0.3, { fields: cast.FIELDS }),
      ...scene.maybe(0.4, { expires: scene.world.now + (2.25 + scene.below(20)) * MINUTE }),
    },
  }),
  withdraw: (scene) => ({
    input: {
      ...someSource(scene),
      since: scene.pick(["now", "always", someTime(scene)]),
      ...scene.maybe(0.3, { strict: true }),
    },
  }),
  approve: reviewing,
  reject: reviewing,
  erase: (scene) => {
    const { world, pick, maybe, chat } = scene;
    const usedByOthers = world.memories.flatMap(({ chat: { user }, parents }) =>
      parents.flatMap((event) => event.parents).filter((source) => user && source.chat.user !== user && !source.erased),
    );
    const byId = [world.memories, world.nodes].map((nodes) => ({
      id: someIds(scene, nodes),
    }));
    const target = pick([
      ...byId,
      { user: pick(cast.USERS) },
      { conversation: chat.id, scope: chat.scope },
      { scope: pick(cast.SCOPES) },
    ]);
    const used = pick(usedByOthers.filter(({ chat }) => chat.user)) ?? pick(usedByOthers);
    const owner = used?.chat.user ? { user: used.chat.user } : { scope: used?.chat.scope };
    const chosen = used && scene.chance(0.8) ? pick([owner, owner, { id: someIds(scene, [used]) }]) : target;
    return { input: { ...chosen, ...maybe(0.25, { deep: true }), ...maybe(0.2, { preview: true }) } };
  },
  plan: (scene) => ({ chat: calling(scene) }),
  approvePlan: recentPlan,
  apply: recentPlan,
  policy: (scene) => ({ input: cast.somePolicy(scene) }),
  // No sum of these comes near the 7 days of evidence or the 14 of review, whose exact moment is left open.
  sweep: ({ pick }) => ({ days: pick([0, 3.1, 8.2, 8.2]) }),
  reopen: () => ({}),
};

/** Random commands that make sense one after another. The model alone is consulted, never the product. */
export function generate(seed: number, mix: Partial<typeof MIX>, length: number): Trace {
  const choices = dice(seed);
  const policy = cast.somePolicy(choices);
  const scene = { ...choices, world: new World(policy), chats: cast.someChats(choices), chat: undefined };
  const commands: Command[] = [];
  while (commands.length < length) {
    if (!scene.chat || choices.chance(0.3)) scene.chat = choices.pick(scene.chats);
    const name = choices.weighted({ ...MIX, ...mix });
    const details: any = MAKERS[name](scene);
    const now = scene.world.now + MINUTE + Math.round((details.days ?? 0) * DAY);
    const command = { do: name, label: `#${commands.length}`, now, handle: choices.below(2), ...details };
    if (!applies(scene.world, command)) continue;
    step(scene.world, command);
    commands.push(command);
    if (staleEvidence(scene.world).length > 0) sweep(scene.world);
  }
  return { policy, commands };
}
