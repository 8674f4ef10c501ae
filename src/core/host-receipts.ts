import { counted } from "./wording.js";

/** What an erasure's receipt says of these rows of the host's database, if there are any. */
export const hostReceiptWarnings = (keys: readonly string[]): string[] =>
  keys.length === 0
    ? []
    : [
        `The host's own table of receipts (custody_receipts by default) holds the values of erased plans, in ${counted(keys.length, "row")}. Delete those whose keys are in hostReceipts.`,
      ];
