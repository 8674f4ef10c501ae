import { LIMITS } from "./limits.js";

export interface UrlParts {
  origin: string;
  segments: string[];
}

/** `URL.origin` is "null" for schemes such as file: and s3:, which would make them all alike. */
const originOf = (url: URL): string => `${url.protocol}//${url.host.replace(/(?<!\.)\.(?=:|$)/, "")}`;

/** Escapes of unreserved characters name the same resource as the characters do (RFC 3986, section 6.2.2). */
const pathOf = (url: URL): string =>
  url.pathname.replace(/%[0-9a-f]{2}/gi, (sequence) => {
    const character = String.fromCharCode(Number.parseInt(sequence.slice(1), 16));
    return /[\w.~-]/.test(character) ? character : sequence.toUpperCase();
  });

/** Once optimized, Node 20's `URL.canParse` turns down a good host with a letter such as ü in it. */
export function toUrl(text: unknown): URL | undefined {
  if (typeof text !== "string" || !text.includes(":")) return undefined;
  try {
    return new URL(text);
  } catch {
    return undefined;
  }
}

export function parseUrl(text: string | null): UrlParts | undefined {
  const url = toUrl(text);
  return url && { origin: originOf(url), segments: pathOf(url).split("/").filter(Boolean) };
}

/** A URL as it is kept: origin and path, which is all that rules and incidents go by. A query tends to hold content. */
export function keptUrl(text: unknown): string | null {
  const url = toUrl(text);
  if (!url) return null;
  return `${originOf(url)}${url.pathname.startsWith("/") ? "" : "/"}${pathOf(url)}`.slice(0, LIMITS.urlLength);
}

export const underUrl = (prefix: UrlParts, url: UrlParts | undefined): boolean =>
  url?.origin === prefix.origin && prefix.segments.every((segment, i) => segment === url.segments[i]);

/** Whether a server might decode this path into one that climbs out of the prefix that it seems to be under. */
export const mayEscape = (url: UrlParts): boolean =>
  url.segments.some((segment) => /(?:^|%2f|%5c)(?:\.|%2e|%252e){2}(?:$|%2f|%5c|;|%25)/i.test(segment));
