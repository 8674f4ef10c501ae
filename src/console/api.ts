import type { Call } from "../api/calls.js";
import type { Problem } from "../api/http.js";

const TOKEN = "custody-token";
export const SIGNED_OUT = "custody-signed-out";

export const hasToken = (): boolean => sessionStorage.getItem(TOKEN) !== null;
export const keepToken = (token: string): void => sessionStorage.setItem(TOKEN, token.trim());

export function signOut(why = ""): void {
  sessionStorage.removeItem(TOKEN);
  dispatchEvent(new CustomEvent(SIGNED_OUT, { detail: why }));
}

/** Moves a `#token=` out of the address, where history and shared screens would keep it. */
export function takeTokenFromAddress(): boolean {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token === null) return false;
  keepToken(token);
  history.replaceState(null, "", "#/");
  return true;
}

/** The token travels in a header and never in a cookie, so a request that another origin makes has none. */
export async function request<Result>(path: string, body?: unknown): Promise<Result> {
  const authorization = `Bearer ${encodeURI(sessionStorage.getItem(TOKEN) ?? "")}`;
  const response = await fetch(
    `v1/${path}`,
    body === undefined
      ? { headers: { authorization } }
      : { method: "POST", headers: { authorization, "content-type": "application/json" }, body: JSON.stringify(body) },
  ).catch(() => {
    throw new Error("The server did not answer. Check that custody serve is running, and try again.");
  });
  if (response.ok) return (await response.json()) as Result;
  const problem = (await response.json().catch(() => ({}))) as Partial<Problem>;
  const message = problem.detail ?? `The server answered ${response.status} ${response.statusText}.`;
  if (response.status === 401) signOut(message);
  throw new Error(message);
}

export const call: Call = (name, input) => request(name.replace(".", "/"), input);
