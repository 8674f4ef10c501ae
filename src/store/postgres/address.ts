import { CustodyError } from "../../core/errors.js";
import { toUrl } from "../../core/urls.js";

const invalid = (message: string): CustodyError => new CustodyError("invalid-input", message);

/** No message repeats the text, because any part of a misread URL may be a piece of its password. */
export function parseAddress(text: string): URL {
  // A socket's URL, `user:password@/name?host=/run/postgresql`, has no host, and its parameter overrides this one.
  const whole = text.trim().replace(/^([^/]*\/\/[^/]*@)\//, "$1localhost/");
  const url = toUrl(whole);
  // An unescaped / ? or # ends the host early, which leaves the real host's @ further on.
  if (url && !`${url.pathname || url.search}${url.hash}`.includes("@")) return url;
  throw invalid("The postgres:// URL cannot be read. Percent-encode any / ? # or @ in its password.");
}

export function schemaName(given: string | undefined, url: URL | undefined): string {
  const schema = given ?? url?.searchParams.get("schema") ?? "custody";
  if (/^(?!pg_)[a-z_][a-z0-9_]{0,62}$/.test(schema)) return schema;
  throw invalid("The schema's name must be lower-case letters, digits and _, and may not start with pg_.");
}

export const placeOf = (url: URL | undefined, schema: string): string =>
  `${url ? `${url.searchParams.get("host") ?? url.host}${url.pathname}` : "the host's pool"} (schema ${schema})`;
