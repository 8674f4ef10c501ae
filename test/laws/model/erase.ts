import { ids } from "./incidents.js";
import { selects, tainted } from "./status.js";
import { type Chat, descendants, type Node, type World, within } from "./world.js";

const isMemory = (node: Node) => node.kind === "memory";

export function erase(world: World, { user, conversation, scope, id, deep, preview }: any) {
  const isNamed = (chat: Chat) =>
    (!user || chat.user === user) &&
    (!conversation || (chat.named && chat.id === conversation)) &&
    (!scope || within(scope, chat.scope));
  const chats = id ? [] : world.chats.filter(isNamed);
  const named = world.nodes.filter((node) => (id ? id.includes(node.id) : chats.includes(node.chat)));
  const roots = [...named, ...named.flatMap((node) => node.quoted ?? [])];
  const owners = roots.map((node) => node.chat.user);
  const reached = [...descendants(world, (node) => roots.includes(node))];
  const touched = reached.map(({ chat }) => chat).filter((chat) => deep || !chat.user || owners.includes(chat.user));
  const intact = reached.filter((node) => !node.erased);
  const destroyed = intact.filter((node) => touched.includes(node.chat));
  const receipt = {
    memories: destroyed.filter(isMemory).length,
    events: destroyed.filter((node) => node.chat.events.includes(node)).length,
    plans: destroyed.filter(({ kind }) => kind === "plan").length,
    conversations: chats.filter((chat) => chat.named).length,
    revoked: ids(intact.filter((node) => isMemory(node) && !destroyed.includes(node))),
  };
  if (preview || destroyed.length + receipt.conversations === 0) return receipt;

  for (const node of destroyed) {
    const selectedBy = world.incidents.filter((incident) => selects(incident, node));
    Object.assign(node, {
      selectedBy,
      erased: true,
      text: undefined,
      excerpt: undefined,
      url: undefined,
      finalUrl: undefined,
    });
  }
  for (const chat of chats) chat.named = false;
  // The arguments of a later call may repeat what was erased, so such a call can no longer be quoted.
  const gone = tainted(world);
  for (const { events } of touched) {
    const first = events.findIndex((event) => gone.has(event));
    for (const later of first < 0 ? [] : events.slice(first)) if (later.args) later.text = undefined;
  }
  return receipt;
}
