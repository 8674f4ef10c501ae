import type { Request } from "../../api/calls.js";
import type { LineageNode } from "../../api/memories.js";
import { type EvidenceText, REVIEW_LIMITS, type ReviewItem, type ReviewRecord } from "../../api/review.js";
import { sees } from "../../core/caller.js";
import { formatId, notFound, requireId } from "../../core/ids.js";
import { parseUrl } from "../../core/urls.js";
import { clipped } from "../../core/wording.js";
import type { Reader } from "../../store/database.js";
import { readEvidence, withEvidence } from "../../store/queries/evidence.js";
import { type PlacedNode, readInflows, readNodes } from "../../store/queries/lineage.js";
import { ContextBounds } from "../../store/queries/resets.js";
import type { Session } from "../../store/session.js";
import { parentsOf } from "../../store/statements.js";
import { numberOf } from "../explain/rulings.js";
import { cursorOf } from "../pages.js";
import { requireItem } from "./queue.js";

const ALL = 2 ** 31;

/** The messages and results that a node depends on, oldest first. What led to a recalled memory is not among them. */
async function eventsBehind(reader: Reader, root: PlacedNode): Promise<PlacedNode[]> {
  const found = new Map<number, PlacedNode>();
  const bounds = new ContextBounds();
  /** For each context, the node before which it has been read. */
  const readUpTo = new Map<number, number>();
  for (let level = [root]; level.length > 0; ) {
    await bounds.load(
      reader,
      level.map(({ conv }) => conv),
    );
    const reached = await readNodes(reader, [...new Set(level.flatMap(parentsOf))]);
    for (const { conv, id } of level.filter(({ contextual }) => contextual === 1).sort((a, b) => b.id - a.id)) {
      const context = bounds.keyOf(conv, id);
      if ((readUpTo.get(context) ?? 0) >= id) continue;
      readUpTo.set(context, id);
      for (const event of await readInflows(reader, conv, id, ALL)) reached.push(event);
    }
    level = reached.filter(({ id, kind }) => kind !== "memory" && kind !== "plan" && !found.has(id));
    for (const node of level) found.set(node.id, node);
  }
  return [...found.values()].filter(({ kind }) => kind === "user" || kind === "tool").sort((a, b) => a.id - b.id);
}

/** A result in a user's conversation, such as their mail or what they searched for, says as much as their messages. */
const isFolded = ({ kind, owner }: PlacedNode): boolean => kind === "user" || owner !== "";

const nodeNumber = ({ id }: LineageNode): number => requireId(id, "mem", "evt", "plan");

const ancestorsOf = ({ from }: LineageNode): LineageNode[] => from.flatMap((each) => [each, ...ancestorsOf(each)]);

/** Without the text of users' memories, or the paths of the URLs that were fetched for them. The item keeps its own. */
export async function foldLineage(reader: Reader, item: LineageNode): Promise<LineageNode> {
  const withText = ancestorsOf(item).filter(({ content, url }) => content !== undefined || url !== undefined);
  const nodes = await readNodes(reader, withText.map(nodeNumber));
  const folded = new Set(nodes.filter(isFolded).map(({ id }) => id));
  const fold = (node: LineageNode): LineageNode => {
    const from = node.from.map(fold);
    if (!folded.has(nodeNumber(node))) return { ...node, from };
    const { content: _, url, ...rest } = node;
    const site = parseUrl(url ?? null)?.origin;
    return { ...rest, ...(site && { url: site }), folded: true, from };
  };
  return fold(item);
}

export async function evidenceOf(
  { store, caller }: Session,
  item: ReviewRecord,
  after: string | undefined,
): Promise<Pick<ReviewItem, "evidence" | "evidencePage">> {
  const { reader } = store;
  const { trusted } = (await store.rules()).policy;
  const [root] = (await readNodes(reader, [numberOf(item)])) as [PlacedNode];
  const events = await eventsBehind(reader, root);
  const visible = events.filter(({ scope }) => sees(caller, scope)).map(({ id }) => id);
  const kept = new Set(await withEvidence(reader, visible));
  const [quoted] = parentsOf(root);
  const isBlamed = ({ id, tool }: PlacedNode): boolean => id === quoted || tool === item.group;
  const rank = (event: PlacedNode): number => {
    if (isBlamed(event)) return event.id === quoted ? 0 : 1;
    return trusted.has(event.class ?? "") ? 3 : 2;
  };
  const ranked = events.filter(({ id }) => kept.has(id)).sort((a, b) => rank(a) - rank(b));
  const start = cursorOf(after) ?? 0;
  const end = start + REVIEW_LIMITS.evidenceEvents;
  const page = ranked.slice(start, end);
  const texts = await readEvidence(
    reader,
    page.map(({ id }) => id),
  );
  return {
    evidence: page.map((event) => {
      const text = texts.get(event.id)?.body ?? "";
      return {
        id: formatId("evt", event.id),
        tool: event.tool,
        class: event.class,
        blamed: isBlamed(event),
        folded: isFolded(event),
        text: isFolded(event) ? "" : clipped(text, REVIEW_LIMITS.evidenceLength),
        length: text.length,
      };
    }),
    evidencePage: {
      total: ranked.length,
      unavailable: events.length - ranked.length,
      next: end < ranked.length ? String(end) : null,
    },
  };
}

async function requireText(reader: Reader, { id }: PlacedNode): Promise<string> {
  const text = (await readEvidence(reader, [id])).get(id)?.body;
  if (text === undefined) throw notFound(formatId("evt", id), "Its text has been dropped or erased.");
  return text;
}

export async function readWholeText(session: Session, request: Request<"review.read">): Promise<EvidenceText> {
  const { store, caller } = session;
  const item = await requireItem(session, request.id);
  const wanted = requireId(request.event, "evt");
  const [root] = (await readNodes(store.reader, [numberOf(item)])) as [PlacedNode];
  const event = (await eventsBehind(store.reader, root)).find(({ id, scope }) => id === wanted && sees(caller, scope));
  if (!event) throw notFound(request.event, `Give an id from the evidence of ${item.id}.`);
  if (!isFolded(event)) return { text: await requireText(store.reader, event), entry: null };
  return store.commit({
    async run(tx) {
      const text = await requireText(tx, event);
      const change = { event: request.event, item: item.id };
      return { text, entry: tx.append({ actor: caller.actor, change, scope: event.scope, type: "evidence-read" }) };
    },
  });
}
