import { hasItem, type Items } from "../../core/items.js";
import { inWindow, matcherFor, type Selector } from "../../core/selector.js";
import { isEvent, type NodeKind } from "../../core/vocabulary.js";
import { type Reader, yieldToEventLoop } from "../../store/database.js";
import {
  type Link,
  type PlacedNode,
  type Root,
  readChildren,
  readFollowers,
  readNodesAfter,
  readPossibleRoots,
  readQuotedItems,
} from "../../store/queries/lineage.js";
import { ContextBounds, type Taint } from "../../store/queries/resets.js";
import { readReached } from "../../store/queries/revocations.js";
import { parentsOf } from "../../store/statements.js";

export interface Reached {
  conv: number;
  kind: NodeKind;
  /** The first reached record that it was found to depend on. Absent for a root. */
  cause: number | undefined;
}

const CONVERSATIONS_AT_ONCE = 200;
const NODES_AT_ONCE = 5000;

/**
 * Some records and all their descendants, up to a given node. Lineage only ever grows, so most of the walk needs no
 * lock: under the lock it is enough to catch up with the nodes that have come since.
 */
export class Reach {
  readonly nodes = new Map<number, Reached>();
  /** Memories that are not reached but were chosen after a reached event, with their conversations. */
  readonly exposed = new Map<number, number>();
  roots = 0;
  private readonly strict: boolean;
  private readonly itemDigest: string | undefined;
  /** The results that are reached for one of their items alone. What holds only their other items is not. */
  private readonly forItem = new Set<number>();
  private through: number;
  private fresh: number[] = [];
  private readonly bounds = new ContextBounds();
  /** The first reached event of each context, by its key. */
  private readonly firsts = new Map<number, Taint>();
  /** Contexts whose first reached event has moved back, each with where the part that needs no walk begins. */
  private reopened = new Map<number, number>();

  constructor(strict: boolean, through: number, itemDigest?: string) {
    this.itemDigest = itemDigest;
    this.strict = strict;
    this.through = through;
  }

  get taints(): Taint[] {
    return [...this.firsts.values()];
  }

  private add(id: number, conv: number, kind: NodeKind, cause?: number): void {
    if (cause !== undefined && this.forItem.delete(id)) this.fresh.push(id);
    if (this.nodes.has(id)) return;
    if (cause === undefined && this.itemDigest !== undefined) this.forItem.add(id);
    this.nodes.set(id, { conv, kind, cause });
    this.exposed.delete(id);
    this.fresh.push(id);
    if (!isEvent(kind)) return;
    const context = this.bounds.keyOf(conv, id);
    const first = this.firsts.get(context)?.[1];
    if (first !== undefined && first < id) return;
    // The event that was first is walked too: it may have been reached for an item alone.
    if (!this.reopened.has(context))
      this.reopened.set(
        context,
        Math.min(first === undefined ? this.bounds.endOf(conv, id) : first + 1, this.through + 1),
      );
    this.firsts.set(context, [conv, id]);
  }

  private passesBy(parent: number, kind: NodeKind, items: Items): boolean {
    const isExtract = kind === "memory" || kind === "shortened";
    return isExtract && this.forItem.has(parent) && !hasItem(items, this.itemDigest as string);
  }

  private async linksFrom(reader: Reader, parents: readonly number[]): Promise<Link[]> {
    const links = (await readChildren(reader, parents)).filter(([id]) => id <= this.through);
    if (this.forItem.size === 0) return links;
    const quotes = links.flatMap(([id, , , parent]) => (this.forItem.has(parent) ? id : []));
    const items = await readQuotedItems(reader, quotes);
    return links.filter(([id, , kind, parent]) => !this.passesBy(parent, kind, items.get(id) ?? null));
  }

  private follow(id: number, conv: number, kind: NodeKind, contextual: number): void {
    const first = this.firsts.get(this.bounds.keyOf(conv, id))?.[1];
    if (first === undefined || id <= first) return;
    if (contextual === 1 || (this.strict && kind === "memory")) this.add(id, conv, kind, first);
    else if (kind === "memory" && !this.nodes.has(id)) this.exposed.set(id, conv);
  }

  async extend(reader: Reader, roots: readonly { id: number; conv: number; kind: NodeKind }[]): Promise<void> {
    this.roots += roots.length;
    await this.bounds.load(
      reader,
      roots.map(({ conv }) => conv),
    );
    for (const { id, conv, kind } of roots) this.add(id, conv, kind);
    while (this.fresh.length > 0) {
      const reopened = [...this.reopened]
        .map(([context, walked]) => ({ first: this.firsts.get(context) as Taint, walked }))
        .sort((a, b) => a.first[0] - b.first[0]);
      this.reopened = new Map();
      for (let start = 0; start < reopened.length; start += CONVERSATIONS_AT_ONCE) {
        const batch = reopened.slice(start, start + CONVERSATIONS_AT_ONCE);
        const after = Math.min(...batch.map(({ first }) => first[1]));
        const before = Math.max(...batch.map(({ walked }) => walked));
        const conversations = batch.map(({ first }) => first[0]);
        for (const row of await readFollowers(reader, conversations, after, before)) this.follow(...row);
        await yieldToEventLoop();
      }
      const parents = this.fresh.sort((a, b) => a - b);
      this.fresh = [];
      const links = await this.linksFrom(reader, parents);
      await this.bounds.load(
        reader,
        links.map(([, conv]) => conv),
      );
      for (const link of links) this.add(...link);
    }
  }

  /** Takes in the nodes written since, in order, as the writers would have had the incident stood. */
  async catchUp(reader: Reader, selects: (node: PlacedNode) => boolean): Promise<void> {
    for (let more = true; more; ) {
      const nodes = await readNodesAfter(reader, this.through, NODES_AT_ONCE);
      await this.bounds.load(
        reader,
        nodes.map(({ conv }) => conv),
      );
      for (const node of nodes) {
        if (node.kind === "reset") this.bounds.add(node.conv, node.id);
        const cause = parentsOf(node).find(
          (parent) => this.nodes.has(parent) && !this.passesBy(parent, node.kind, node.items),
        );
        const selected = selects(node);
        if (selected) {
          this.roots++;
          this.add(node.id, node.conv, node.kind);
        }
        if (cause !== undefined) this.add(node.id, node.conv, node.kind, cause);
        else if (node.marks !== "isolated") this.follow(node.id, node.conv, node.kind, node.contextual);
        this.through = node.id;
      }
      more = nodes.length === NODES_AT_ONCE;
    }
    [this.fresh, this.reopened] = [[], new Map()];
  }

  /** The reached records of one kind, newest first. */
  ids(kind: NodeKind): number[] {
    const ids: number[] = [];
    for (const [id, node] of this.nodes) if (node.kind === kind) ids.push(id);
    return Array.from(Float64Array.from(ids).sort().reverse());
  }
}

/** The records that a selector matches, at any time. */
export async function rootsAtAnyTime(
  reader: Reader,
  selector: Selector,
  through: number,
  incident?: number,
): Promise<Root[]> {
  const selects = matcherFor({ ...selector, since: null, until: null }, incident);
  const possible = await readPossibleRoots(reader, selector, through);
  if (selector.url === undefined && selector.conversation === undefined)
    return possible.filter((node) => selects(node, node));
  // An erasure of format 1 left nothing of URLs and names, so its records are roots only if the incident had reached them.
  const leftNothing = ({ salt, remnant }: Root): boolean => salt === null && remnant === null;
  const hadReached = new Set(
    incident !== undefined && possible.some(leftNothing) ? await readReached(reader, incident) : [],
  );
  return possible.filter((node) => (leftNothing(node) ? hadReached.has(node.id) : selects(node, node)));
}

export interface Walk {
  selector: Selector;
  reach: Reach;
  /** What the selector matches, inside its window and outside. */
  matches: Root[];
}

export async function walk(reader: Reader, selector: Selector, through: number, incident?: number): Promise<Walk> {
  const matches = await rootsAtAnyTime(reader, selector, through, incident);
  const reach = new Reach(selector.strict, through, selector.itemDigest);
  await reach.extend(
    reader,
    matches.filter(({ at }) => inWindow(selector, at)),
  );
  return { selector, reach, matches };
}
