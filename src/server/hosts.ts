import type { IncomingHttpHeaders } from "node:http";
import { isIP } from "node:net";
import { CustodyError } from "../core/errors.js";
import { toUrl } from "../core/urls.js";

function hostName(given: string): string {
  const name = toUrl(given.includes("://") ? given : `http://${given}`)?.hostname;
  if (name && !name.includes("*")) return name;
  throw new CustodyError(
    "invalid-input",
    `${JSON.stringify(given)} is not a host name. Give each name in full, such as custody.example.com.`,
  );
}

/** Refuses requests that a web page elsewhere has made a browser send. */
export function hostCheck(allowed: readonly string[]): (headers: IncomingHttpHeaders) => void {
  const names = new Set(allowed.map(hostName));
  let lastGood: string | undefined;
  return ({ host = "", origin }) => {
    if (host !== lastGood) {
      const name = toUrl(`http://${host}`)?.hostname ?? "";
      // DNS rebinding needs a name that the page's author controls, so an address is always safe.
      if (name !== "localhost" && !names.has(name) && !isIP(name.replace(/^\[|\]$/g, "")))
        throw new CustodyError(
          "forbidden",
          `This server does not accept the host ${JSON.stringify(name)}. If that is its name, start it with --allow-host.`,
        );
      lastGood = host;
    }
    if (origin === undefined) return;
    const page = toUrl(origin);
    // A proxy may rewrite Host, while the console's Origin keeps the public name.
    if (page?.host === host || (page?.port === "" && names.has(page.hostname))) return;
    throw new CustodyError("forbidden", "Pages of another origin may not call this server. Call it from your backend.");
  };
}
