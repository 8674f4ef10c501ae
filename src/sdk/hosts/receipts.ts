import { CustodyError } from "../../core/errors.js";

export interface ReceiptOptions {
  /** The table of receipts, which is created if it is missing. Default: `custody_receipts`. */
  table?: string;
}

export function receiptTable({ table = "custody_receipts" }: ReceiptOptions): string {
  if (/^[a-z_][a-z0-9_]*(\.[a-z_][a-z0-9_]*)?$/.test(table)) return table;
  throw new CustodyError("invalid-input", "table must be a plain lower-case name, such as app.custody_receipts.");
}
