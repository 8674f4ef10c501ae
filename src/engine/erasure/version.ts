import { CustodyError } from "../../core/errors.js";
import type { Store } from "../../store/store.js";
import type { Assessment } from "./assess.js";

const DIGEST_LENGTH = 12;

/** It covers every record that the erasure destroys, withdraws or rewrites. */
export function erasureVersion(store: Store, { destroyed, withdrawn, redactions, named }: Assessment): string {
  const lists = [destroyed.map(({ id }) => id), withdrawn, redactions.map(({ id }) => id), named];
  const state = JSON.stringify(lists.map((ids) => ids.toSorted((a, b) => a - b)));
  return `v${store.digest(`erasure\n${state}`).slice(0, DIGEST_LENGTH)}`;
}

export function requireVersion(store: Store, assessment: Assessment, seen: string | undefined): void {
  if (seen === undefined || seen === erasureVersion(store, assessment)) return;
  throw new CustodyError(
    "conflict",
    "What this would erase has changed since its preview. Nothing was erased. Read the new preview first.",
  );
}
