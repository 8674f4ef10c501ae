import { counted } from "./wording.js";

// What the console, the command and the drafts all work out from an incident's report.

/** A `scope` of `null` sums those that are not the reader's. */
interface ScopeCounts {
  scope: string | null;
  revoked: number;
  actions: number;
}

type ByScope = { scopes: readonly ScopeCounts[] };

/** With those outside the reader's scopes, which the report does not name. */
export const plansIn = ({ scopes }: ByScope): number => scopes.reduce((sum, { actions }) => sum + actions, 0);

/** The reader's scopes that lose a memory. */
export const scopesTouched = ({ scopes }: ByScope): string[] =>
  scopes.flatMap(({ scope, revoked }) => (scope !== null && revoked > 0 ? scope : []));

export const revokedElsewhere = ({ scopes }: ByScope): number =>
  scopes.find(({ scope }) => scope === null)?.revoked ?? 0;

/** Where the revoked memories are, as words that follow their number. `here` names the reader's scopes. */
export function whereRevoked(damage: ByScope & { revoked: number }, here?: string): string {
  const elsewhere = revokedElsewhere(damage);
  const scopes = here ?? counted(scopesTouched(damage).length, "scope");
  if (elsewhere === 0) return `in ${scopes}`;
  if (elsewhere === damage.revoked) return "in other scopes";
  return `(${(damage.revoked - elsewhere).toLocaleString("en")} in ${scopes}, ${elsewhere.toLocaleString("en")} elsewhere)`;
}
