import { openNote, parseTreeHead, type Signer, type TreeHead } from "./notes.js";

/** One of a store's public keys. Each but the first is vouched for by the key before it, and vouches for that in turn. */
export interface KeyLink {
  verifierKey: string;
  /** The entry that installed it. The key before it signs no larger tree. */
  from: number;
  handover?: string;
  acceptance?: string;
}

const rotationText = (origin: string, from: number, old: string, next: string): string =>
  `rotate ${origin} at ${from}\n${old}\n${next}\n`;

export function rotate(origin: string, from: number, old: Signer, next: Signer): KeyLink {
  const text = rotationText(origin, from, old.verifierKey, next.verifierKey);
  return { verifierKey: next.verifierKey, from, handover: old.sign(text), acceptance: next.sign(text) };
}

/** The first link that is not properly signed by both of its keys. */
export function brokenLink(origin: string, chain: readonly KeyLink[]): KeyLink | undefined {
  return chain.find((link, i) => {
    const old = chain[i - 1]?.verifierKey;
    if (old === undefined) return false;
    const text = rotationText(origin, link.from, old, link.verifierKey);
    return openNote(link.handover ?? "", old) !== text || openNote(link.acceptance ?? "", link.verifierKey) !== text;
  });
}

/** What a checkpoint says, if it is of this store and signed by a key that had not been retired by then. */
export function openCheckpoint(note: string, origin: string, chain: readonly KeyLink[]): TreeHead | undefined {
  const head = parseTreeHead(note);
  if (head?.origin !== origin) return undefined;
  const signed = chain.some(
    ({ verifierKey }, i) => head.size <= (chain[i + 1]?.from ?? Infinity) && openNote(note, verifierKey) !== undefined,
  );
  return signed ? head : undefined;
}
