import { isCopy, linkedTo, readsAlike } from "./copies.js";
import { ids } from "./incidents.js";
import { wipe } from "./status.js";
import { type Chat, descendants, fold, type Memory, type Node, type World, within } from "./world.js";

const isMemory = (node: Node): node is Memory => node.kind === "memory";
const termsOf = (text: string) => [...new Set(fold(text).split(" "))].filter((word) => !["our", "is"].includes(word));

function rootsById(world: World, id: string[]) {
  const named = world.nodes.filter((node) => id.includes(node.id));
  const memories = named.filter(isMemory);
  const lookalikes = world.memories.filter((memory) => memories.some((each) => readsAlike(each, memory)));
  const saysMore = (copy: Memory, other: Memory) =>
    fold(copy.excerpt).length > fold(other.excerpt).length && (copy.key === undefined || copy.key !== other.key);
  const copies = world.memories.filter((copy) => memories.some((each) => isCopy(each, copy) && !saysMore(copy, each)));
  const records = [...named, ...copies, ...linkedTo(world, memories).filter(({ erased }) => erased)];
  const quotesOfNamed = world.memories.filter(({ quoted }) => named.includes(quoted!));
  return [...records, ...quotesOfNamed, ...[...records, ...lookalikes].flatMap((node) => node.quoted ?? [])];
}

/** The model cuts no words out of a quote. The tests in ../public cover that. */
export function rewritesAQuote(world: World, { id, deep }: any) {
  const roots = id && !deep ? rootsById(world, id) : [];
  return world.memories.some((memory) => !memory.erased && !roots.includes(memory) && roots.includes(memory.quoted));
}

/** The records that come after a reached event of their conversation, without being reached. */
const besides = (world: World, reached: Node[], touched: Chat[]) =>
  world.nodes.filter(
    (node, place) =>
      !node.erased &&
      !reached.includes(node) &&
      touched.includes(node.chat) &&
      node.chat.events.some((event) => reached.includes(event) && world.nodes.indexOf(event) < place),
  );

function resembles(note: Memory, erased: Memory) {
  const terms = termsOf(erased.excerpt);
  return 2 * terms.filter((term) => termsOf(note.text!).includes(term)).length >= terms.length;
}

export function erase(world: World, { user, conversation, scope, id, deep, preview }: any) {
  const isNamed = (chat: Chat) =>
    (!user || chat.user === user) &&
    (!conversation || chat.id === conversation) &&
    (!scope || within(scope, chat.scope));
  const chats = id ? [] : world.chats.filter(isNamed);
  const roots = id ? rootsById(world, id) : world.nodes.filter((node) => chats.includes(node.chat));
  const cascades = deep || !(id || conversation);
  const owners = roots.map((node) => node.chat.user);
  const reached = [...descendants(world, (node) => roots.includes(node))];
  const touched = reached.map(({ chat }) => chat).filter((chat) => deep || !chat.user || owners.includes(chat.user));
  const intact = reached.filter((node) => !node.erased);
  const inView = cascades ? besides(world, reached, touched) : [];
  const destroyed = [
    ...intact.filter((node) => (cascades ? touched.includes(node.chat) : roots.includes(node))),
    ...inView.filter(({ kind }) => kind === "tool"),
  ];
  const lost = destroyed.filter(isMemory);
  const survivors = intact.filter(isMemory).filter((memory) => !destroyed.includes(memory));
  const held = (cascades ? [] : survivors).filter(
    (note) =>
      !note.quoted &&
      [null, "approved", "observed", "provisional", "suspended"].includes(note.review) &&
      lost.some((each) => resembles(note, each)),
  );
  const receipt = {
    memories: lost.length,
    events: destroyed.filter((node) => node.chat.events.includes(node)).length,
    plans: destroyed.filter(({ kind }) => kind === "plan").length,
    conversations: chats.filter((chat) => chat.named).length,
    revoked: cascades ? ids(survivors) : [],
    survivors: cascades ? [] : ids(survivors),
    held: ids(held),
  };
  if (preview) return receipt;

  const linkable = id || conversation ? (deep ? reached : roots) : [];
  const links = lost
    .filter((memory) => linkable.includes(memory))
    .map((memory) => {
      const copies = world.memories.filter((other) => isCopy(memory, other));
      return [memory, copies.find((copy) => !linkable.includes(copy)) ?? copies[0]];
    });
  for (const [memory, copy] of links) memory.copyOf = copy;
  for (const node of destroyed) wipe(world, node);
  for (const node of roots) node.cascades ||= cascades || (node.kind === "plan" && destroyed.includes(node));
  for (const memory of inView.filter(isMemory)) memory.keyErased = true;
  for (const note of held) {
    const asWritten = note.review === "approved" && note.beforeApproval;
    Object.assign(note, asWritten, { review: "pending", rule: "resembles-erased", heldAt: world.now });
  }
  for (const chat of chats) chat.named = false;
  return receipt;
}
