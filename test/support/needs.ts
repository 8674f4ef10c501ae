import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** Whether tests that need `what` can run. Under CI its absence is a failure, never a skip. */
export function available(what: string, present: unknown): boolean {
  if (present) return true;
  if (process.env.CI === "true") throw new Error(`${what} is required under CI=true, and is absent.`);
  console.warn(`Skipping the tests that need ${what}: it is absent.`);
  return false;
}

export const sharedData = (path = "") => fileURLToPath(new URL(`../../../shared/data/${path}`, import.meta.url));

export const hasSharedData = () => available("the public data in ../shared/data", existsSync(sharedData()));
