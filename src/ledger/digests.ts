import { hash, randomBytes } from "node:crypto";

export const sha256 = (text: string): string => hash("sha256", text, "hex");

/** Binds the ledger to a value without revealing it. Once the salt is destroyed, nobody can test a guess. */
export const commitment = (salt: string, value: string): string => hash("sha256", `${salt}\n${value}`, "base64url");

/** A lookup key for a value that is not itself stored. Cutting it to 132 bits also rules out length extension. */
export const keyedDigest = (secret: string, value: string): string => commitment(secret, value).slice(0, 22);

/** What an erased conversation keeps of its name, so that an incident can still select it. */
export const nameDigestOf = (secret: string, name: string): string => keyedDigest(secret, `name\n${name}`);

export const itemDigestOf = (secret: string, name: string): string => keyedDigest(secret, `item\n${name}`);

export const authorityDigestOf = (secret: string, name: string): string => keyedDigest(secret, `authority\n${name}`);

const SALT_LENGTH = 22;
let pool = "";
let used = 0;

export function newSalt(): string {
  // One system call for each salt would cost more than the hash that it goes into.
  if (used + SALT_LENGTH > pool.length) {
    pool = randomBytes(3072).toString("base64url");
    used = 0;
  }
  used += SALT_LENGTH;
  return pool.slice(used - SALT_LENGTH, used);
}
