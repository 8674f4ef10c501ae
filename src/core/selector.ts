import { hasItem, type Items } from "./items.js";
import { parseRemnant } from "./remnant.js";
import { within } from "./scope.js";
import { parseUrl, type UrlParts, underUrl } from "./urls.js";
import { isEvent, isResetMarker, type NodeKind } from "./vocabulary.js";

/** Every erasure marks what it reaches with this one incident number, which is never lifted. */
export const ERASURE = 0;

/** Which records an incident starts from. Every field that is given must match. */
export interface Selector {
  tool?: string;
  revision?: string;
  url?: string;
  /** Who or what an element of the tool's results came from. */
  item?: string;
  /** See `itemDigestOf`. */
  itemDigest?: string;
  agent?: string;
  conversation?: string;
  /** See `nameDigestOf`. */
  conversationDigest?: string;
  ids?: number[];
  /** The same ids, in their public form. */
  named?: string[];
  scope?: string;
  since: number | null;
  until: number | null;
  strict: boolean;
}

export interface IncidentChange {
  change: "opened" | "amended" | "lifted";
  at: number;
  by: string;
  reason: string;
  since: number | null;
  until: number | null;
  /** Format 1 kept it only in the ledger. */
  strict?: boolean;
}

export interface Incident {
  id: number;
  selector: Selector;
  lifted: boolean;
  history: IncidentChange[];
}

export interface Selectable {
  id: number;
  kind: NodeKind;
  at: number | null;
  tool: string | null;
  revision: string | null;
  url: string | null;
  final_url: string | null;
  agent: string | null;
  remnant: string | null;
  items: Items;
}

export interface Place {
  scope: string;
  name: string | null;
  name_digest: string | null;
}

export const inWindow = ({ since, until }: Selector, at: number | null): boolean =>
  at === null || (at >= (since ?? 0) && at < (until ?? Infinity));

export type Matcher = (node: Selectable, place: Place) => boolean;

/** An erased event has lost its paths, so it matches by origin, unless the incident had already passed it by. */
function isUnder(prefix: UrlParts, { url, final_url, remnant }: Selectable, incident: number | undefined): boolean {
  if (remnant === null) return [url, final_url].some((each) => underUrl(prefix, parseUrl(each)));
  const { origins = [], missedBy = [] } = parseRemnant(remnant);
  return origins.includes(prefix.origin) && !missedBy.some((id) => id === incident);
}

/** `incident` is the number of the incident that has this selector, if it is open. */
export function matcherFor(selector: Selector, incident?: number): Matcher {
  const { tool, revision, itemDigest, agent, conversation, conversationDigest, scope } = selector;
  const prefix = parseUrl(selector.url ?? null);
  const ids = selector.ids && new Set(selector.ids);
  return (node, place) =>
    !isResetMarker(node.kind) &&
    (tool === undefined || tool === node.tool) &&
    (revision === undefined || revision === node.revision) &&
    (itemDigest === undefined || hasItem(node.items, itemDigest)) &&
    (agent === undefined || agent === node.agent) &&
    (conversation === undefined || conversation === place.name || conversationDigest === place.name_digest) &&
    (scope === undefined || within(scope, place.scope)) &&
    (!ids || ids.has(node.id)) &&
    inWindow(selector, node.at) &&
    (!prefix || (isEvent(node.kind) && isUnder(prefix, node, incident)));
}
