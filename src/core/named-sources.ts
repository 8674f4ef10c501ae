import { type Context, type SeenEvent, sourceName } from "./context.js";
import { looseName } from "./near-names.js";
import { hasUrl, type SourceGroup } from "./source-index.js";
import { toolNameOf } from "./tool-names.js";
import { parseUrl, type UrlParts, underUrl } from "./urls.js";

const parsedUrls = new WeakMap<SeenEvent, (UrlParts | undefined)[]>();

function isUnder(prefix: UrlParts, event: SeenEvent): boolean {
  if (!parsedUrls.has(event)) parsedUrls.set(event, [event.url, event.final_url].map(parseUrl));
  return parsedUrls.get(event)?.some((url) => underUrl(prefix, url)) === true;
}

/** The events that a proposal's `source` points at. A name that none has exactly may differ in spelling. */
export function groupsFrom({ index: { groups } }: Context, source: string | undefined): SourceGroup[] {
  if (source === undefined) return groups;
  const prefix = parseUrl(source);
  const named = groups.flatMap((group) => {
    if (source === sourceName(group.first)) return group;
    return (prefix && hasUrl(group.first) && group.where((event) => isUnder(prefix, event))) || [];
  });
  if (named.length > 0) return named;
  const loose = looseName(source);
  // A model knows an operation by the name of its tool.
  const isMeant = (name: string): boolean => looseName(name) === loose || toolNameOf(name) === source;
  return groups.filter((group) => isMeant(sourceName(group.first)));
}
