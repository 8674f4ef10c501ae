import { maskCredentials } from "./mask.js";

/** A JSON value with its credentials masked. */
export function masked<T>(value: T): T {
  const text = JSON.stringify(value);
  const safe = maskCredentials(text);
  return safe === text ? value : (JSON.parse(safe) as T);
}
