import { type Entry, formatOf } from "../../ledger/entries.js";
import { Fault } from "./fault.js";

/** Each entry is judged by the rules of its format, so none may name another than the store had when it was written. */
export function formatCheck(): (entry: Entry) => void {
  let current: number | undefined;
  return (entry) => {
    const format = formatOf(entry);
    current ??= format;
    if (entry.type === "upgraded" ? format <= current : format !== current)
      throw new Fault(entry.index, `it has format ${format}, and follows an entry of format ${current}.`);
    current = format;
  };
}
