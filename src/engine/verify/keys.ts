import { breaksIn, brokenLink, type KeyLink } from "../../ledger/key-chain.js";
import type { Reader } from "../../store/database.js";
import { readEntries } from "../../store/queries/tree.js";
import { Fault } from "./fault.js";

export const breakWarning = ({ from, verifierKey }: KeyLink): string =>
  `The signing key was replaced at entry ${from} by ${verifierKey}, with no handover. ` +
  "Only a checkpoint kept from before then shows that the earlier entries are the original ones.";

/** `anchors` are the public keys that the verifier holds itself. Nothing in the database can stand in for them. */
export async function checkKeys(reader: Reader, origin: string, chain: KeyLink[], anchors: string[]): Promise<void> {
  // No other key vouches for the first, so dropping links from the front would hide a break.
  const created = (await readEntries(reader, [0])).get(0);
  if (created?.change?.verifierKey !== chain[0]?.verifierKey)
    throw new Fault(0, "the store's list of keys does not start with the key that it was created with.");
  const broken = brokenLink(origin, chain);
  if (broken) throw new Fault(broken.from, "the key that it installs is not signed by the key before it.");
  const held = chain.findLastIndex(({ verifierKey }) => anchors.includes(verifierKey));
  if (anchors.length > 0 && held < 0) {
    throw new Fault(
      null,
      `The store's keys do not include ${anchors[0]}: it is another store, or it was signed again with another key.`,
    );
  }
  // Anyone who can write to the database can claim that the key was lost.
  const claimed = breaksIn(chain).findLast((link) => chain.indexOf(link) > held);
  if (claimed) {
    throw new Fault(
      claimed.from,
      "it replaces the signing key with no handover, and you gave no key from after that. If the store's operator " +
        "did this, get the new verifier key from them, not from the store, and verify with it.",
    );
  }
}
