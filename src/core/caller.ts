import { CustodyError } from "./errors.js";
import { within } from "./scope.js";

/** Who makes a call. The ledger names the actor. */
export interface Caller {
  actor: string;
  /** The scopes that they may touch, each with those below it. Absent for all. */
  scopes?: readonly string[];
  /** The id of the token that they hold. */
  token?: string;
}

export const sees = (caller: Pick<Caller, "scopes">, scope: string | undefined): boolean =>
  !caller.scopes || (scope !== undefined && caller.scopes.some((granted) => within(granted, scope)));

/** Whether something that holds in `scope` and below, or everywhere if there is none, bears on these scopes. */
export const bearsOn = (scopes: readonly string[] | undefined, scope: string | undefined): boolean =>
  !scopes || scope === undefined || scopes.some((each) => within(each, scope) || within(scope, each));

/** Refuses a scope that is not the caller's. No scope means the whole store. */
export function permit(caller: Caller, scope: string | undefined): void {
  if (sees(caller, scope)) return;
  const wanted = scope === undefined ? "This call reaches every scope" : `The scope ${scope} is not allowed`;
  throw new CustodyError(
    "forbidden",
    `${wanted}: the token is limited to ${caller.scopes?.join(", ")}. Stay within that, or use a wider token.`,
  );
}

/** The scopes that a read covers: the one asked for, or else all of the caller's. */
export function scopesFor(caller: Caller, scope: string | undefined): readonly string[] | undefined {
  if (scope === undefined) return caller.scopes;
  permit(caller, scope);
  return [scope];
}

/** The scope that a change starts from. A caller with one scope need not name it. */
export function scopeToChange(caller: Caller, scope: string | undefined): string | undefined {
  const chosen = scope ?? (caller.scopes?.length === 1 ? caller.scopes[0] : undefined);
  permit(caller, chosen);
  return chosen;
}
