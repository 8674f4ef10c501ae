import { openNote, parseTreeHead, type Signer, type TreeHead } from "./notes.js";

/** One of a store's public keys. Each but the first is vouched for by the key before it, and vouches for that in turn. */
export interface KeyLink {
  verifierKey: string;
  /** The entry that installed it. The key before it signs no larger tree. */
  from: number;
  /** Absent if the key before it was lost. That is a break: only this key's own word joins the two. */
  handover?: string;
  acceptance?: string;
}

const rotationText = (origin: string, from: number, old: string, next: string): string =>
  `rotate ${origin} at ${from}\n${old}\n${next}\n`;

export function rotate(origin: string, from: number, old: Signer, next: Signer): KeyLink {
  const text = rotationText(origin, from, old.verifierKey, next.verifierKey);
  return { verifierKey: next.verifierKey, from, handover: old.sign(text), acceptance: next.sign(text) };
}

const restartText = (origin: string, from: number, lost: string, next: string): string =>
  `restart ${origin} at ${from}\n${lost}\n${next}\n`;

export function restart(origin: string, from: number, lost: string, next: Signer): KeyLink {
  const { verifierKey } = next;
  return { verifierKey, from, acceptance: next.sign(restartText(origin, from, lost, verifierKey)) };
}

export const breaksIn = (chain: readonly KeyLink[]): KeyLink[] =>
  chain.slice(1).filter(({ handover }) => handover === undefined);

/** The first link that is neither a rotation signed by both of its keys, nor a break signed by its own. */
export function brokenLink(origin: string, chain: readonly KeyLink[]): KeyLink | undefined {
  return chain.find((link, i) => {
    const old = chain[i - 1]?.verifierKey;
    if (old === undefined) return false;
    const accepted = openNote(link.acceptance ?? "", link.verifierKey);
    if (link.handover === undefined) return accepted !== restartText(origin, link.from, old, link.verifierKey);
    const text = rotationText(origin, link.from, old, link.verifierKey);
    return accepted !== text || openNote(String(link.handover), old) !== text;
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
