import type { Call } from "../api/calls.js";
import { KEY_HEADER, type Problem } from "../api/http.js";
import { CustodyError } from "../core/errors.js";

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

/** The keys of requests that have had no answer. Sent again under its key, a change gets the answer that was lost. */
const unanswered = new Map<string, string>();

/** From here on, an equal request is a new one. */
export const forgetUnanswered = (): void => unanswered.clear();

// `randomUUID` is missing on a page that is served over plain HTTP.
const newKey = (): string => crypto.getRandomValues(new Uint32Array(4)).join("-");

async function failureOf(response: Response): Promise<Error> {
  const { code, detail } = (await response.json().catch(() => ({}))) as Partial<Problem>;
  const message = detail ?? `The server answered ${response.status} ${response.statusText}.`;
  if (response.status === 401) signOut(message);
  return code && code !== "internal" ? new CustodyError(code, message) : new Error(message);
}

function noAnswer(): never {
  throw new Error("The server did not answer. Check that custody serve is running, and try again.");
}

/** The token travels in a header and never in a cookie, so a request that another origin makes has none. */
export async function request<Result>(path: string, input?: unknown): Promise<Result> {
  const authorization = `Bearer ${encodeURI(sessionStorage.getItem(TOKEN) ?? "")}`;
  const body = input === undefined ? undefined : JSON.stringify(input);
  const identity = `${path} ${body}`;
  const key = unanswered.get(identity) ?? newKey();
  unanswered.set(identity, key);
  const response = await fetch(
    `v1/${path}`,
    body === undefined
      ? { headers: { authorization } }
      : { method: "POST", headers: { authorization, "content-type": "application/json", [KEY_HEADER]: key }, body },
  ).catch(noAnswer);
  if (!response.ok) throw await failureOf(response);
  const result = (await response.json().catch(noAnswer)) as Result;
  unanswered.delete(identity);
  return result;
}

export const call: Call = (name, input) => request(name.replace(".", "/"), input);
