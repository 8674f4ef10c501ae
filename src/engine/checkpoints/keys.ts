import { CustodyError } from "../../core/errors.js";
import { type KeyLink, rotate } from "../../ledger/key-chain.js";
import { generateSigningKey, parseSigner, type Signer } from "../../ledger/notes.js";
import type { Reader } from "../../store/database.js";
import { readIfPresent, writeWhole } from "../../store/files.js";
import { readRecord } from "../../store/queries/records.js";
import type { Session } from "../../store/session.js";
import type { Transaction } from "../../store/transaction.js";

export interface KeySources {
  /** Secret keys, separated by commas or lines. To rotate, put the new key before the current one. */
  signingKey?: string;
  signingKeyFile?: string;
  /** The key file in an embedded store's folder. */
  ownFile?: string;
}

export const readKeyChain = async (reader: Reader): Promise<KeyLink[]> =>
  (await readRecord<KeyLink[]>(reader, "keys", "chain")) ?? [];

/** The caller appends the entry. */
export const putKeyChain = (tx: Transaction, chain: KeyLink[]): void => tx.putRecord("keys", "chain", chain);

export const isInChain = (chain: readonly KeyLink[], signer: Signer): boolean =>
  chain.some(({ verifierKey }) => verifierKey === signer.verifierKey);

export const parseSigners = (text = ""): Signer[] =>
  text
    .split(/[\s,]+/)
    .filter(Boolean)
    .map(parseSigner);
const keyError = (message: string): CustodyError => new CustodyError("signing-key", message);

export const firstKeyNeeded = (): CustodyError =>
  keyError(
    "This store needs a signing key. Make one with `custody keygen`, and set CUSTODY_SIGNING_KEY to it on every writer.",
  );

/** The keys in the options or the environment. */
export async function givenSigners({ signingKey, signingKeyFile }: KeySources): Promise<Signer[]> {
  const file = signingKeyFile ?? (signingKey === undefined ? process.env.CUSTODY_SIGNING_KEY_FILE : undefined);
  if (!file) return parseSigners(signingKey ?? process.env.CUSTODY_SIGNING_KEY);
  const text = await readIfPresent(file);
  if (text === undefined)
    throw keyError(`There is no signing key at ${file}. Check the path, or make one: custody keygen > ${file}`);
  return parseSigners(text);
}

/** The keys at hand, the preferred one first. An embedded store that has no key yet is given one if `create` is set. */
export async function findSigners(sources: KeySources, chain: readonly KeyLink[], create: boolean): Promise<Signer[]> {
  const given = await givenSigners(sources);
  const fits = chain.length === 0 ? given.length > 0 : given.some((signer) => isInChain(chain, signer));
  if (fits || sources.ownFile === undefined) return given;
  if (chain.length === 0 && create) await writeWhole(sources.ownFile, `${generateSigningKey()}\n`, "keep");
  const own = parseSigners(await readIfPresent(sources.ownFile));
  return own.length > 0 ? own : given;
}

export function currentSigner(signers: readonly Signer[], chain: readonly KeyLink[]): Signer {
  const wanted = chain.at(-1)?.verifierKey;
  const signer = signers.find(({ verifierKey }) => verifierKey === (wanted ?? verifierKey));
  if (signer) return signer;
  if (wanted === undefined) throw firstKeyNeeded();
  const found = signers.length === 0 ? "No signing key was found" : "The signing key is not this store's current one";
  throw keyError(
    `${found}. Set CUSTODY_SIGNING_KEY to the secret key for ${wanted}. To rotate, give a new key from \`custody keygen\`, ` +
      "a comma, and the current one. If the key is lost, run `custody verify`, and then `custody replace-key`.",
  );
}

/** Hands the store over to the preferred key, if that is a new one and the current key is at hand too. */
export async function rotateIfAsked(
  { store, caller }: Session,
  signers: readonly Signer[],
  known: readonly KeyLink[],
): Promise<void> {
  const next = signers[0] as Signer;
  if (isInChain(known, next)) return;
  await store.commit({
    async run(tx) {
      const chain = await readKeyChain(tx);
      if (isInChain(chain, next)) return;
      putKeyChain(tx, [
        ...chain,
        rotate(store.database.meta.origin, tx.head.size, currentSigner(signers, chain), next),
      ]);
      tx.append({ actor: caller.actor, type: "key-rotated", change: { verifierKey: next.verifierKey } });
    },
  });
}
