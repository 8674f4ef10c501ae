import { parseUrl, underUrl } from "./urls.js";

/** What an erased record keeps, so that an incident still finds what derives from it. */
export interface Remnant {
  /** The origins of its URLs. */
  origins?: string[];
  /** The incidents on one of those origins, opened before it was erased, whose path it did not match. */
  missedBy?: number[];
  /** A memory that it was equal to. */
  copyOf?: number;
}

export const parseRemnant = (stored: string | null): Remnant => JSON.parse(stored ?? "{}") as Remnant;

export function remnantOfUrls(
  event: { url: string | null; final_url: string | null },
  incidents: readonly { id: number; selector: { url?: string } }[],
): Remnant {
  const urls = [event.url, event.final_url].flatMap((url) => parseUrl(url) ?? []);
  if (urls.length === 0) return {};
  const origins = [...new Set(urls.map(({ origin }) => origin))];
  const missedBy = incidents.flatMap(({ id, selector }) => {
    const prefix = parseUrl(selector.url ?? null);
    return prefix && origins.includes(prefix.origin) && !urls.some((url) => underUrl(prefix, url)) ? id : [];
  });
  return missedBy.length > 0 ? { origins, missedBy } : { origins };
}
