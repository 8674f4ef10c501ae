import type { StoreOptions } from "../engine/options.js";
import { warn } from "./terminal.js";

/** Milliseconds between two lines about one step. */
const PRINT_EVERY = 2000;

/** Prints to standard error, so that a command's own output stays as it is. */
export function upgradePrinter(): NonNullable<StoreOptions["onUpgrade"]> {
  let last: { step: string; at: number } | undefined;
  return ({ from, to, step, fraction }) => {
    const at = performance.now();
    if (!last) warn(`note: upgrading the store from format ${from} to ${to}. If this is stopped, nothing is changed.`);
    if (last?.step === step && at - last.at < PRINT_EVERY) return;
    warn(`  ${step}${fraction > 0 ? `: ${Math.floor(100 * fraction)}%` : "…"}`);
    last = { step, at };
  };
}
