import { createHash, createPrivateKey, createPublicKey, type KeyObject, randomBytes, sign, verify } from "node:crypto";
import { CustodyError } from "../core/errors.js";
import type { Hash } from "./merkle.js";

// C2SP signed notes, with keys in the text form that other verifiers read.
const ED25519 = Buffer.from([1]);
const PKCS8_PREFIX = Buffer.from("302e020100300506032b657004220420", "hex");
const SPKI_PREFIX = Buffer.from("302a300506032b6570032100", "hex");
const KEY_FORM = /^([^\s+]+)\+([0-9a-f]{8})\+([A-Za-z0-9+/]{44})$/;
const PRIVATE = "PRIVATE+KEY+";

export interface Signer {
  readonly verifierKey: string;
  /** Appends a signature to text that ends in a newline. */
  sign(text: string): string;
}

function keyId(name: string, publicKey: Buffer): string {
  return createHash("sha256").update(`${name}\n`).update(ED25519).update(publicKey).digest("hex").slice(0, 8);
}

function keyPair(seed: Buffer): [KeyObject, Buffer] {
  const privateKey = createPrivateKey({ key: Buffer.concat([PKCS8_PREFIX, seed]), format: "der", type: "pkcs8" });
  return [privateKey, createPublicKey(privateKey).export({ format: "der", type: "spki" }).subarray(-32)];
}

const encodeKey = (name: string, id: string, key: Buffer): string =>
  `${name}+${id}+${Buffer.concat([ED25519, key]).toString("base64")}`;

function decodeKey(text: string): { name: string; id: string; key: Buffer } | undefined {
  const [, name, id, encoded] = KEY_FORM.exec(text) ?? [];
  const bytes = Buffer.from(encoded ?? "", "base64");
  return name && id && bytes[0] === ED25519[0] ? { name, id, key: bytes.subarray(1) } : undefined;
}

/** A new secret key, in the form that `CUSTODY_SIGNING_KEY` takes. */
export function generateSigningKey(): string {
  const [name, seed] = ["agent-custody", randomBytes(32)];
  return PRIVATE + encodeKey(name, keyId(name, keyPair(seed)[1]), seed);
}

export function parseSigner(text: string): Signer {
  const parts = text.startsWith(PRIVATE) ? decodeKey(text.slice(PRIVATE.length)) : undefined;
  const [privateKey, publicKey] = parts ? keyPair(parts.key) : [];
  if (!parts || !privateKey || !publicKey || keyId(parts.name, publicKey) !== parts.id) {
    const fix = "Copy it whole, or make one with `custody keygen`.";
    throw new CustodyError("signing-key", `The signing key is not of the form ${PRIVATE}name+id+key. ${fix}`);
  }
  return {
    verifierKey: encodeKey(parts.name, parts.id, publicKey),
    sign(note: string): string {
      const signature = Buffer.concat([Buffer.from(parts.id, "hex"), sign(null, Buffer.from(note), privateKey)]);
      return `${note}\n— ${parts.name} ${signature.toString("base64")}\n`;
    },
  };
}

/** The text of a signed note, if it carries a good signature by this key. */
export function openNote(note: string, verifierKey: string): string | undefined {
  const parts = decodeKey(verifierKey.trim());
  const split = note.lastIndexOf("\n\n");
  if (!parts || split < 0 || keyId(parts.name, parts.key) !== parts.id) return undefined;
  const text = note.slice(0, split + 1);
  const key = createPublicKey({ key: Buffer.concat([SPKI_PREFIX, parts.key]), format: "der", type: "spki" });
  const signed = note
    .slice(split + 2)
    .split("\n")
    .filter((line) => line.startsWith(`— ${parts.name} `))
    .map((line) => Buffer.from(line.slice(line.lastIndexOf(" ") + 1), "base64"))
    .some(
      (bytes) => bytes.toString("hex", 0, 4) === parts.id && verify(null, Buffer.from(text), key, bytes.subarray(4)),
    );
  return signed ? text : undefined;
}

export interface TreeHead {
  origin: string;
  size: number;
  root: Hash;
}

export const formatTreeHead = ({ origin, size, root }: TreeHead): string =>
  `${origin}\n${size}\n${Buffer.from(root, "hex").toString("base64")}\n`;

/** What a checkpoint claims. It says nothing of who signed it. */
export function parseTreeHead(note: string): TreeHead | undefined {
  const [, origin, size, root] = /^(.+)\n(0|[1-9]\d{0,14})\n([A-Za-z0-9+/]{43}=)\n/.exec(note) ?? [];
  return origin && root ? { origin, size: Number(size), root: Buffer.from(root, "base64").toString("hex") } : undefined;
}
