import { randomBytes } from "node:crypto";
import type { Request } from "../../api/calls.js";
import type { NewToken, TokenView } from "../../api/tokens.js";
import { type Caller, permit, sees } from "../../core/caller.js";
import { CustodyError } from "../../core/errors.js";
import { notFound } from "../../core/ids.js";
import { patternRoot, within } from "../../core/scope.js";
import { withServedUser } from "../../core/served-user.js";
import { DAY, futureTime, isoTime, isoTimeOrNull } from "../../core/time.js";
import { sha256 } from "../../ledger/digests.js";
import type { Reader } from "../../store/database.js";
import { readRecord, readRecords, readSetting } from "../../store/queries/records.js";
import type { Session } from "../../store/session.js";
import type { Store } from "../../store/store.js";
import type { Transaction } from "../../store/transaction.js";
import { conversationRef } from "../conversations/conversation-ref.js";

interface StoredToken extends TokenView {
  hash: string;
  /** The token that minted an agent's. Revoking it revokes this one. */
  issuer?: string;
}

const KIND = "token";
const HAD_ADMIN = "had-admin-token";
const idOf = (hash: string): string => `tok_${hash.slice(0, 16)}`;
const toView = ({ hash: _hash, issuer: _issuer, ...view }: StoredToken): TokenView => view;
const hasExpired = ({ expires }: TokenView, now: number): boolean => expires !== null && Date.parse(expires) <= now;
const manages = (caller: Caller, { scopes }: TokenView): boolean =>
  (scopes ?? [undefined]).every((scope) => sees(caller, scope));

function issue(
  { store, caller }: Session,
  fields: Omit<StoredToken, "id" | "hash" | "by" | "createdAt">,
  first = false,
): Promise<NewToken> {
  const token = `custody_${randomBytes(32).toString("base64url")}`;
  const hash = sha256(token);
  return store.commit({
    // Alone, so that it reads what the call before it wrote.
    alone: first,
    async run(tx) {
      if (first && (await readSetting(tx, HAD_ADMIN)))
        throw new CustodyError("conflict", 'This store has had an admin\'s token before. Leave out "first".');
      if (fields.role === "admin") tx.putSetting(HAD_ADMIN, true);
      const stored = { id: idOf(hash), ...fields, by: caller.actor, createdAt: isoTime(tx.now), hash };
      const { id, name, role, scopes, expires } = stored;
      tx.putRecord(KIND, id, stored);
      tx.append({ actor: caller.actor, type: "token-created", change: { token: id, name, role, scopes, expires } });
      return { ...toView(stored), token };
    },
  });
}

export function createToken(session: Session, { name, role, ...request }: Request<"tokens.create">): Promise<NewToken> {
  const scopes = request.scopes ?? session.caller.scopes;
  for (const scope of scopes ?? []) permit(session.caller, scope);
  const expires = request.expires === undefined ? null : futureTime(request.expires, session.store.clock());
  return issue(
    session,
    { name, role, scopes: scopes ? [...scopes] : null, expires: isoTimeOrNull(expires) },
    request.first,
  );
}

export function mintAgentToken(
  session: Session,
  { conversation, expires = "1h" }: Request<"tokens.mint">,
): Promise<NewToken> {
  const now = session.store.clock();
  const until = futureTime(expires, now);
  if (until > now + DAY)
    throw new CustodyError(
      "invalid-input",
      "expires: an agent's token lives for a day at most. Mint a new one when it runs out.",
    );
  const parentScope = typeof conversation.parent === "object" ? conversation.parent.scope : undefined;
  const scopes = [
    ...new Set([
      ...conversationRef(session, conversation).readable.map(patternRoot),
      parentScope ?? conversation.scope,
    ]),
  ];
  const name = `${session.caller.actor}/${conversation.agent ?? "agent"}`;
  return issue(session, {
    name,
    role: "agent",
    scopes,
    conversation: withServedUser(conversation),
    expires: isoTime(until),
    issuer: session.caller.token,
  });
}

export async function listTokens({ store, caller }: Session): Promise<TokenView[]> {
  const living = (await readRecords<StoredToken>(store.reader, KIND)).filter(
    (each) => !hasExpired(each, store.clock()),
  );
  const ids = new Set(living.map(({ id }) => id));
  return living
    .filter((token) => manages(caller, token) && (token.issuer === undefined || ids.has(token.issuer)))
    .map(toView)
    .sort((a, b) => a.createdAt.localeCompare(b.createdAt));
}

export function revokeToken({ store, caller }: Session, { id }: Request<"tokens.revoke">): Promise<TokenView> {
  return store.commit({
    async run(tx) {
      const token = await readRecord<StoredToken>(tx, KIND, id);
      if (!token || !manages(caller, token)) throw notFound(id, "List the tokens to see their ids.");
      await tx.deleteRecords(KIND, [id]);
      tx.append({ actor: caller.actor, type: "token-revoked", change: { token: id, name: token.name } });
      return toView(token);
    },
  });
}

async function readLiving(reader: Reader, id: string, now: number): Promise<StoredToken | undefined> {
  const token = await readRecord<StoredToken>(reader, KIND, id);
  return token && !hasExpired(token, now) ? token : undefined;
}

/** The token with this secret, unless it, or the one that minted it, is revoked or has expired. */
export async function authenticate({ reader, clock }: Store, secret: string): Promise<TokenView | undefined> {
  const hash = sha256(secret);
  const token = await readLiving(reader, idOf(hash), clock());
  if (token?.hash !== hash) return undefined;
  return token.issuer === undefined || (await readLiving(reader, token.issuer, clock())) ? toView(token) : undefined;
}

async function dropTokens(tx: Transaction, chosen: (token: StoredToken) => boolean): Promise<number> {
  const ids = (await readRecords<StoredToken>(tx, KIND)).filter(chosen).map(({ id }) => id);
  if (ids.length > 0) await tx.deleteRecords(KIND, ids);
  return ids.length;
}

/** The caller appends the entry. */
export const dropExpiredTokens = (tx: Transaction): Promise<number> =>
  dropTokens(tx, (token) => hasExpired(token, tx.now));

/** An agent's token names its user and conversation, so erasing those takes it too. The caller appends the entry. */
export const dropTokensOf = (
  tx: Transaction,
  erased: { user?: string; conversation?: string; scope?: string },
): Promise<number> =>
  dropTokens(
    tx,
    ({ conversation: bound }) =>
      bound !== undefined &&
      (erased.user ?? bound.user) === bound.user &&
      (erased.conversation ?? bound.id) === bound.id &&
      within(erased.scope ?? bound.scope, bound.scope),
  );
