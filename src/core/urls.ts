export interface UrlParts {
  origin: string;
  segments: string[];
}

/** `URL.origin` is "null" for schemes such as file: and s3:, which would make them all alike. */
const originOf = (url: URL): string => `${url.protocol}//${url.host}`;

export function parseUrl(text: string | null): UrlParts | undefined {
  if (text === null || !URL.canParse(text)) return undefined;
  const url = new URL(text);
  return { origin: originOf(url), segments: url.pathname.split("/").filter(Boolean) };
}

/** A URL as it is kept: normalized, with no user name, password or fragment. */
export function keptUrl(text: unknown): string | null {
  if (typeof text !== "string" || !URL.canParse(text)) return null;
  const url = new URL(text);
  return `${originOf(url)}${url.pathname.startsWith("/") ? "" : "/"}${url.pathname}${url.search}`;
}

export const underUrl = (prefix: UrlParts, url: UrlParts | undefined): boolean =>
  url?.origin === prefix.origin && prefix.segments.every((segment, i) => segment === url.segments[i]);

/** Whether a server might decode this path into one that climbs out of the prefix that it seems to be under. */
export const mayEscape = (url: UrlParts): boolean =>
  url.segments.some((segment) => /(?:^|%2f|%5c)(?:\.|%2e|%252e){2}(?:$|%2f|%5c|;|%25)/i.test(segment));
