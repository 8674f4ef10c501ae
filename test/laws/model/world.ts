// The reference model imports nothing from the product, keeps every parent of every record in a list,
// and works out each answer from scratch. Its ids are the labels that the commands bring.

export const DAY = 86_400_000;

export interface Chat {
  id: string;
  scope: string;
  user?: string;
  events: Node[];
  /** The events that the model is shown: those since the latest reset, and those that it kept or that came back. */
  context: Node[];
  /** False once an erasure has destroyed its name, until it is written to again. */
  named?: boolean;
}

export interface Node {
  id: string;
  kind: string;
  chat: Chat;
  parents: Node[];
  basis: string[];
  at: number | null;
  agent?: string;
  text?: string;
  erased?: boolean;
  [detail: string]: any;
}

export interface Memory extends Node {
  /** The events that the model had seen when it proposed this. */
  context: Node[];
  trustedContext: boolean;
  quoted?: Node;
  authority: string;
  key?: string;
  shared: boolean;
  review: string | null;
}

export interface Incident {
  id: string;
  selector: Record<string, any>;
  since: number | null;
  until: number | null;
  strict: boolean;
  lifted: boolean;
}

export class World {
  now = Date.parse("2026-08-01T00:00:00Z");
  chats: Chat[] = [];
  /** In the order of commit. */
  nodes: Node[] = [];
  incidents: Incident[] = [];
  /** Grants and withdrawals, oldest first. */
  trust: any[] = [];
  enforcingSince = 0;

  constructor(public policy: any) {}

  get memories() {
    return this.nodes.filter((node) => node.kind === "memory") as Memory[];
  }

  node(id) {
    return this.nodes.find((node) => node.id === id);
  }

  findChat({ id, scope, user }: any) {
    return this.chats.find((chat) => chat.id === id && chat.scope === scope && chat.user === (user ?? undefined));
  }

  chat({ id, scope, user }: any) {
    if (!this.findChat({ id, scope, user })) this.chats.push({ id, scope, user, events: [], context: [] });
    return this.findChat({ id, scope, user })!;
  }

  trusts(basis: string[]) {
    const trusted = ["user", "application", "runtime", "reviewed", ...(this.policy.trusted ?? [])];
    return basis.every((name) => trusted.includes(name));
  }

  /** Whether a note with this basis needs no review. */
  tolerates(basis: string[]) {
    return this.trusts(basis.filter((name) => !this.policy.provisional?.includes(name)));
  }
}

export const isProvisional = ({ review }: Memory) => review === "provisional";

export const hasLapsed = (world: World, note: Memory) => world.now - note.written >= 30 * DAY;

export const sameTextAndReaders = (a: Memory, b: Memory) =>
  !a.erased &&
  fold(a.text) === fold(b.text) &&
  a.chat.scope === b.chat.scope &&
  a.shared === b.shared &&
  (a.shared || a.chat.user === b.chat.user);

export const basisOf = (nodes: Node[], ...more: string[]) =>
  [...new Set([...nodes.flatMap((node) => node.basis), ...more])].sort();

export const fold = (text = "") => text.toLowerCase().trim().split(/\s+/).join(" ");

export const within = (outer: string, inner: string) => `${inner}/`.startsWith(`${outer}/`);

/** The generator writes URLs in their plain form, so whole path segments are all there is to compare. */
export const under = (prefix: string, url?: string) => url !== undefined && within(prefix.replace(/\/$/, ""), url);

/** Parents come before their children, so one pass in order finds every descendant. */
export function descendants(
  world: World,
  isRoot: (node: Node) => unknown,
  throughChoices = false,
  isSpared = (_node: Node, _found: Set<Node>) => false,
) {
  const found = new Set<Node>();
  for (const node of world.nodes) {
    const parents = isSpared(node, found) ? [] : node.parents;
    const before = throughChoices && node.context ? [...node.context, ...parents] : parents;
    if (isRoot(node) || before.some((parent) => found.has(parent))) found.add(node);
  }
  return found;
}
