import { hash } from "node:crypto";
import { CustodyError } from "../../core/errors.js";
import { LIMITS } from "../../core/limits.js";

const DIGEST = /^h_[0-9a-f]{12}$/;
const PLAIN_LABEL = /^[a-z0-9][a-z0-9_-]{0,15}$/;
const PLAIN_KEY = /^[a-z0-9][a-z0-9_.-]*$/;

/** A digest stands for itself, so the address of an item that a search found always leads back to it. */
const shortened = (text: string): string => (DIGEST.test(text) ? text : `h_${hash("sha256", text).slice(0, 12)}`);

/** A memory's key is a short slug in lower case, so a label that is anything else becomes a digest. */
export function prefixOf(namespace: readonly string[]): string {
  const prefix = namespace.map((label) => `${PLAIN_LABEL.test(label) ? label : shortened(label)}:`).join("");
  if (prefix.length + shortened("").length <= LIMITS.keyLength) return prefix;
  throw new CustodyError("limit-exceeded", "The namespace is too long for a memory's key. Use fewer labels.");
}

export function keyOf(namespace: readonly string[], key: string): string {
  const prefix = prefixOf(namespace);
  return prefix + (PLAIN_KEY.test(key) && prefix.length + key.length <= LIMITS.keyLength ? key : shortened(key));
}

export function addressOf(memoryKey: string, searched: readonly string[]): { namespace: string[]; key: string } {
  const labels = memoryKey.split(":");
  return { namespace: [...searched, ...labels.slice(searched.length, -1)], key: labels.at(-1) as string };
}
