import { compilePolicy, type NormalPolicy, type Policy, parsePolicy } from "../../core/policy.js";
import { type Incident, type Matcher, matcherFor } from "../../core/selector.js";
import { type Grant, type Pin, SourceBook, type Withdrawal } from "../../core/sources.js";
import { itemDigestOf, nameDigestOf } from "../../ledger/digests.js";
import { column, type Reader } from "../database.js";
import { sql } from "../sql.js";
import type { RecordRow } from "../tables.js";
import { hasProvisionalNotes } from "./provisional.js";

/** Every writer caches these, so changing one starts a new epoch. */
export const RULE_KINDS = ["policy", "grant", "withdrawal", "pin", "incident"];

export const pinId = (scope: string, tool: string): string => JSON.stringify([scope, tool]);

/** Everything besides a conversation's own history that a write is judged by. */
export interface Rules {
  epoch: number;
  policy: Policy;
  /** False if there is no provisional note, and none can be written, which saves each recall a query. */
  mayHaveProvisional: boolean;
  sources: SourceBook;
  grants: Grant[];
  withdrawals: Withdrawal[];
  pins: Map<string, Pin>;
  /** All of them, lifted ones too, oldest first. */
  incidents: Incident[];
  standing: { id: number; strict: boolean; selects: Matcher }[];
  itemDigest(name: string): string;
}

export async function loadRules(reader: Reader, epoch: number): Promise<Rules> {
  const rows = await reader.all<RecordRow>(sql`SELECT kind, body FROM #record WHERE kind IN ${RULE_KINDS}`);
  const bodies = <T>(kind: string): T[] =>
    rows.filter((row) => row.kind === kind).map((row) => JSON.parse(row.body) as T);
  const [document] = bodies<NormalPolicy>("policy");
  const policy = document ? compilePolicy(document) : parsePolicy({});
  const [grants, withdrawals] = [bodies<Grant>("grant"), bodies<Withdrawal>("withdrawal")];
  const incidents = bodies<Incident>("incident").sort((a, b) => a.id - b.id);
  const [secret = ""] = await column<string>(reader, sql`SELECT secret FROM #meta`);
  // Format 1 stored a conversation's name without its digest.
  for (const { selector } of incidents) {
    if (selector.conversation === undefined || selector.conversationDigest !== undefined) continue;
    selector.conversationDigest = nameDigestOf(secret, selector.conversation);
  }
  return {
    epoch,
    policy,
    mayHaveProvisional: policy.provisional.size > 0 || (await hasProvisionalNotes(reader)),
    sources: SourceBook.standing(policy, grants, withdrawals),
    grants,
    withdrawals,
    pins: new Map(bodies<Pin>("pin").map((pin) => [pinId(pin.scope, pin.tool), pin])),
    incidents,
    standing: incidents
      .filter(({ lifted }) => !lifted)
      .map(({ id, selector }) => ({ id, strict: selector.strict, selects: matcherFor(selector, id) })),
    itemDigest: (name) => itemDigestOf(secret, name),
  };
}
